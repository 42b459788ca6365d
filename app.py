"""The CChains dashboard. Start it with ``streamlit run app.py`` or ``cchains app``."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.responses import RedirectResponse
from starlette.routing import Route

from cchains_core.errors import InputError
from pages.parts import server
from pages.parts.cache import OUT_OF_MEMORY
from pages.parts.data.reading import finish_reading
from pages.parts.sidebar import in_force
from pages.parts.state import page_path
from pages.parts.visits import NameBrowser, welcome
from pages.parts.widgets import plain

MENU = {
    "From data to network": [
        ("overview", "Overview", "map"),
        ("data", "Data", "table_chart"),
        ("threshold", "Threshold", "tune"),
        ("inspector", "Inspector", "search"),
        ("subgraph", "Cancer subgraph", "hub"),
        ("rankings", "Rankings", "leaderboard"),
        ("export", "Save and export", "download"),
    ],
    "Go further": [
        ("sensitivity", "Sensitivity", "ssid_chart"),
        ("chains", "Chains and panels", "route"),
        ("hidden_causes", "Hidden causes", "visibility_off"),
    ],
    "Learn the method": [
        ("learn", "Lessons", "school"),
        ("playground", "Playground", "grid_on"),
        ("simulations", "Simulations", "casino"),
    ],
}
ART = page_path("data").parent / "parts"


def main() -> None:
    """Draw the menu, the sidebar and the chosen page."""
    # The menu is made of links, since a page's own icon would be fetched from the internet as the tab's icon.
    pages = [st.Page(page_path(name), title=title) for links in MENU.values() for name, title, _ in links]
    page = st.navigation(pages, position="hidden")
    st.set_page_config(f"{page.title} · CChains", ART / "icon.svg", "wide")
    st.logo(ART / "logo.svg", icon_image=ART / "icon.svg", size="large")
    st.html(ART / "style.css")
    welcome(server.OPENING.session)
    with st.sidebar:
        in_force()
        with st.container(key="menu"):
            for section, links in MENU.items():
                st.caption(section)
                for name, title, icon in links:
                    st.page_link(page_path(name), label=title, icon=f":material/{icon}:", width="stretch")
    try:
        if page.title != "Data":
            finish_reading()
        page.run()
    except InputError as error:
        st.error(plain(error.without_options), icon=":material/error:")
    except MemoryError:
        st.error(OUT_OF_MEMORY, icon=":material/error:")


# Streamlit serves the first page at the root alone, and would not know it by its name.
FIRST_BY_NAME = Route("/overview", lambda request: RedirectResponse("./"))

app = st.App(main, lifespan=server.lifespan, routes=[FIRST_BY_NAME], middleware=[Middleware(NameBrowser)])
