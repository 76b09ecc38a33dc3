import pytest
from browsing import PATIENCE_MILLISECONDS, launch, visiting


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
def visit(browser, server):
    with visiting(browser, server) as open_page:
        yield open_page
