"""The server and the menu."""

from app import MENU


def test_the_server_listens_on_loopback_alone(server):
    listening = [link for link in server.process.net_connections() if link.status == "LISTEN"]
    assert [link.laddr.ip for link in listening] == ["127.0.0.1"]


def test_the_menu_leads_through_every_page_with_no_outside_request(visit):
    tab = visit("threshold", theme="dark", piecemeal=True)
    titles = [title for links in MENU.values() for _, title, _ in links]
    assert titles[:6] == ["Overview", "Data", "Threshold", "Inspector", "Cancer subgraph", "Rankings"]
    for title in titles:
        assert tab.go(title).main.get_by_role("heading", level=1).count() == 1
        assert (title, tab.exceptions, tab.outside) == (title, [], [])
    assert "Deploy" not in tab.page.inner_text("body")


def test_the_first_page_is_found_by_its_name(visit, server):
    tab = visit("learn")
    tab.page.goto(f"{server.url}/overview")
    assert tab.settle().main.get_by_role("heading", level=1).inner_text() == "Overview"
    assert "Page not found" not in tab.page.inner_text("body")
