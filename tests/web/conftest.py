from functools import partial

import pytest
from browsing import PATIENCE_MILLISECONDS, launch, open_address, watched_page


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    return launch(playwright)


@pytest.fixture
def page(browser, server):
    with watched_page(browser, server) as blank:
        yield blank


@pytest.fixture
def visit(page, server):
    return partial(open_address, page, server)
