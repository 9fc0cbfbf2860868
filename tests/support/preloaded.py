"""What `forks` loads and prepares once, so that no forked process has to."""

import gc

import tests.support.basics  # noqa: F401
import verdict_ledger.adapters.rendering.flow_chart  # noqa: F401
from verdict_ledger import Ledger
from verdict_ledger.adapters.rendering.pages import _environment
from verdict_ledger.adapters.web.server import create_app

# Describing the routes prepares them all. This ledger never connects.
create_app(Ledger("host=unused")).openapi()
for name in _environment().list_templates(extensions=["html"]):
    _environment().get_template(name)
gc.freeze()
