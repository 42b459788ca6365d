// A search box over many names that draws only the best few matches.
const MOST = 8;

/** Return what two spellings share: no case, no Ensembl version, and "ERG:up" as "erg up". */
const fold = (text) => text.toLowerCase().replace(/\b(ens[a-z]*\d+)\.\d*/g, "$1").replace(/:(?=up|down|mut)/g, " ");

/** Return the places of the names that hold the query: whole ids and symbols first, then those that start so. */
function search(names, query) {
  const ranks = [[], [], []];
  names.forEach((name, place) => {
    if (!name.includes(query)) return;
    const parts = name.split(" · ").flatMap((part) => [part, part.replace(/ (up|down|mut)$/, "")]);
    ranks[parts.includes(query) ? 0 : parts.some((part) => part.startsWith(query)) ? 1 : 2].push(place);
  });
  return ranks.flat();
}

export default function ({ parentElement, data, setTriggerValue }) {
  const input = parentElement.querySelector("input");
  const list = parentElement.querySelector("#matches");
  let names, folded, places = [], active = 0;

  const choose = (place) => {
    input.blur();
    input.value = place === null || !data.shown ? "" : names[place]; // a box that only adds genes stays empty
    setTriggerValue("choice", { place });
  };
  const draw = () => {
    names ??= data.names.split("\n");
    folded ??= names.map(fold);
    const found = search(folded, fold(input.value.trim()));
    places = found.slice(0, MOST);
    const rows = places.map((place, row) =>
      Object.assign(document.createElement("div"), {
        role: "option",
        ariaSelected: String(row === active),
        textContent: names[place],
        onclick: () => choose(place),
      }),
    );
    const count = found.length ? `${places.length} of ${found.length.toLocaleString("en")} shown` : data.none;
    list.replaceChildren(...rows, Object.assign(document.createElement("small"), { textContent: count }));
    const box = input.getBoundingClientRect();
    list.togglePopover(true);
    const top = box.bottom + list.offsetHeight > innerHeight ? box.top - list.offsetHeight - 8 : box.bottom;
    Object.assign(list.style, { top: `${top}px`, left: `${box.left}px`, width: `${box.width}px` });
    input.ariaExpanded = "true";
  };

  list.onmousedown = (event) => event.preventDefault(); // keeps the focus, and so the list
  input.onfocus = () => input.select();
  input.oninput = () => {
    active = 0;
    draw();
  };
  input.onblur = () => {
    list.togglePopover(false);
    input.ariaExpanded = "false";
    input.value = data.shown;
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      active = Math.max(0, Math.min(active + step, places.length - 1));
      draw();
    } else if (event.key === "Enter") {
      draw();
      if (!input.value.trim()) choose(null);
      else if (places.length) choose(places[active]);
    } else if (event.key === "Escape") input.blur();
  };

  parentElement.querySelector("label").textContent = data.label;
  input.placeholder = data.placeholder;
  if (!input.matches(":focus")) input.value = data.shown;
}
