import shutil
import subprocess
import sys
import zipfile

from tests.support.basics import ROOT

LAYERS = ("adapters", "cli", "domain", "projections")


def test_the_wheel_holds_every_source_file_even_without_the_links(tmp_path):
    def skipped(folder, names):
        links = LAYERS if folder.endswith("verdict_ledger") else ()
        return [name for name in names if name in (*links, "__pycache__")]

    tree, expected = tmp_path / "tree", set()
    for name in (*LAYERS, "verdict_ledger"):
        shutil.copytree(ROOT / name, tree / name, ignore=skipped)
        prefix = "" if name == "verdict_ledger" else "verdict_ledger/"
        expected |= {
            f"{prefix}{p.relative_to(tree)}" for p in (tree / name).rglob("*") if p.is_file()
        }
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tree)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run(build, cwd=tree, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("verdict_ledger/")} == expected
