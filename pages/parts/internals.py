"""Every use of Streamlit's unpublished parts. Its page's markup is used in tab.js and style.css.

Check all three before raising its cap in requirements.txt.
"""

from collections.abc import Iterable

from streamlit.runtime import get_instance
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx


def connection() -> str:
    """Return the id of the browser connection that this script runs for. A reload makes a new one."""
    context = get_script_run_ctx()
    return context.session_id if context else ""


def is_connected(connection: str) -> bool:
    return get_instance().is_active_session(connection)


def close(connection: str) -> None:
    """Free what Streamlit keeps for a lost connection. Call it on the server's event loop."""
    get_instance().close_session(connection)


def free_uploads(file_ids: Iterable[str]) -> None:
    """Free Streamlit's copies of uploaded files, which it would keep for as long as the connection."""
    context = get_script_run_ctx()
    if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
        for file_id in file_ids:
            context.uploaded_file_mgr.remove_file(context.session_id, file_id)
