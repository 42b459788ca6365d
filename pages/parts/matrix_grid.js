// A 0/1 matrix as a grid of cells. An editable one keeps its own copy of the rows until `edition` changes,
// so that a reply to an earlier click never undoes a later one.

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function paint(grid) {
  const { rows, cells, counts, data } = grid;
  const [cause, effect] = data.pair ?? [];
  const errors = data.pair && rows[cause].some((on, c) => on && !rows[effect][c]);
  const legend = errors ? ` · × is an error: ${data.genes[cause]} without ${data.genes[effect]}` : "";
  grid.heading.textContent = `${rows[0].length} samples${legend}`;
  rows.forEach((row, r) => {
    counts[r].textContent = row.filter(Boolean).length;
    row.forEach((on, c) => {
      const cell = cells[r][c];
      cell.classList.toggle("on", on);
      cell.classList.toggle("error", r === effect && !on && rows[cause][c]);
      cell.classList.toggle("aside", data.lit.length > 0 && !data.lit.includes(r));
      if (data.editable) cell.setAttribute("aria-pressed", on);
    });
  });
}

function build(data) {
  const rows = data.rows.map((row) => [...row].map((digit) => digit === "1"));
  const width = rows[0].length;
  const root = element("div", `matrix${data.dense ? " dense" : ""}`);
  root.style.setProperty("--samples", width);
  root.style.setProperty("--cell", data.editable || rows.length < 6 ? "26px" : "15px");
  root.setAttribute("role", data.editable ? "group" : "img");
  root.setAttribute("aria-label", `${rows.length} genes in ${width} samples`);
  const grid = { root, rows, cells: [], counts: [], heading: element("span", "heading") };
  root.append(element("span", ""), grid.heading, element("span", "count", "altered"));
  data.genes.forEach((gene, r) => {
    grid.cells[r] = rows[r].map((_, c) => {
      const cell = element(data.editable ? "button" : "span", "cell");
      cell.style.setProperty("--on", data.colours[r]);
      if (data.editable) {
        Object.assign(cell, { place: [r, c], tabIndex: r + c ? -1 : 0 });
        cell.setAttribute("aria-label", `${gene} in sample ${c + 1}`);
      }
      return cell;
    });
    const line = element("div", "line");
    line.append(...grid.cells[r]);
    root.append(element("span", "gene", gene), line, (grid.counts[r] = element("span", "count")));
  });
  if (data.editable) listen(grid);
  return grid;
}

function listen(grid) {
  let ink = null; // what a drag writes
  const write = ([r, c], on) => {
    if (grid.rows[r][c] === on) return;
    grid.rows[r][c] = on;
    paint(grid);
    grid.send({ edition: grid.data.edition, rows: grid.rows.map((row) => row.map(Number).join("")) });
  };
  const flip = ([r, c]) => write([r, c], (ink = !grid.rows[r][c]));
  grid.root.onpointerdown = ({ target, button }) => (target.place && !button ? flip(target.place) : (ink = null));
  grid.root.onpointerover = ({ target, buttons }) => {
    if (!(buttons & 1)) ink = null;
    if (target.place && ink !== null) write(target.place, ink);
  };
  grid.root.onclick = ({ target, detail }) => target.place && !detail && flip(target.place); // by keyboard
  grid.root.onkeydown = (event) => {
    const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
    if (!move) return;
    event.preventDefault();
    const [r, c] = event.target.place;
    grid.cells[r + move[0]]?.[c + move[1]]?.focus();
  };
}

export default function ({ parentElement, data, setStateValue }) {
  let grid = parentElement.grid;
  if (!data.editable || grid?.data.edition !== data.edition) {
    grid?.root.remove();
    grid = parentElement.grid = build(data);
    parentElement.append(grid.root);
  }
  Object.assign(grid, { data, send: (edit) => setStateValue("edit", edit) });
  paint(grid);
}
