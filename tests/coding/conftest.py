import shutil
import subprocess
from functools import cache

import pytest

from scheduler.base.errors import Refusal
from scheduler.coding.bubblewrap import BoxView
from tests.coding.shop import Shop, needs
from tests.standins.forge import forge_server


@cache
def _why_no_box():
    try:
        *bwrap, python, _, _, _ = BoxView([], {}, {}, [], 1).command()
    except Refusal as refusal:
        return str(refusal)
    ended = subprocess.run([*bwrap, python, "-V"], capture_output=True, text=True)
    return f"No box can be made: {ended.stderr}" if ended.returncode else None


@pytest.fixture
def _boxes():
    needs(_why_no_box())


@pytest.fixture
def shop(home, tmp_path, request):
    needs(None if shutil.which("git") else "git is not installed.")
    shop = Shop(home, tmp_path)
    if "tickets" in request.fixturenames:
        request.getfixturevalue("tickets")
        shop.set("tools.tickets", people=["everyone"])
        shop.set(tools=["*"])
    return shop


@pytest.fixture
def coder(_boxes, shop):
    return shop.coder


@pytest.fixture
async def forge(shop):
    async with forge_server(shop.origin.path) as forge:
        yield forge
