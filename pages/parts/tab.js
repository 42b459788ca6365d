// What every page needs from the browser's tab.

// A table would keep the Tab key for its cells, and open the row that it lands on. This passes over tables.
function skipTables(event) {
  if (event.key !== "Tab") return;
  if (event.target.closest?.("[data-testid=stDataFrame]")) event.stopPropagation();
  const tables = [...document.querySelectorAll("[data-testid=stDataFrame] canvas")];
  const stops = tables.flatMap((canvas) => [canvas, ...canvas.querySelectorAll("[tabindex]")]);
  for (const stop of stops) stop.tabIndex = -1;
}

// The tab remembers the id of its session, and says it when the server asks after a reload.
export default function ({ data, setStateValue }) {
  if (data.id) sessionStorage.setItem("cchains", data.id);
  else setStateValue("remembered", sessionStorage.getItem("cchains") ?? "");
  document.addEventListener("keydown", skipTables, true);
  return () => document.removeEventListener("keydown", skipTables, true);
}
