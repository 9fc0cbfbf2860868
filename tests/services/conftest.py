import pytest

from tests.support.pdfs import PAGES, pdf


@pytest.fixture
def paper(write):
    """The path of an invented paper's PDF."""
    return write("walking.pdf", pdf(*PAGES))
