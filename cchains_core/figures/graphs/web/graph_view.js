// Paints a scene (see scene.py) on a vis.js network, which supplies the camera, dragging and picking of nodes.
// Users' text reaches the page only through fillText and textContent, so it is never read as markup.

const LARGEST_ZOOM = 1.35;
const SMALLEST_ZOOM = 0.85; // the smallest text, of 13 pixels, is then 11
const FADED = 0.16;

function paint(context, shapes, theme, alpha = 1, path = null) {
  for (const shape of shapes) {
    const colour = (name) => theme[shape[name]] ?? shape[name];
    const softened = shape.fill === "muted" ? 0.7 : 1;
    context.globalAlpha = shape.fill === "paper" && !shape.stroke ? 1 : alpha * softened * (shape.opacity ?? 1);
    context.fillStyle = colour("fill");
    if ("text" in shape) {
      context.font = `${shape["font-weight"] ?? ""} ${shape["font-size"]}px Arial, Helvetica, sans-serif`;
      context.textAlign = shape["text-anchor"].replace("middle", "center");
      context.textBaseline = "alphabetic";
      context.fillText(shape.text, shape.x, shape.y);
      continue;
    }
    const outline = path ?? new Path2D(shape.d);
    if (shape.fill !== "none") context.fill(outline);
    if (shape.stroke) {
      context.strokeStyle = colour("stroke");
      context.lineWidth = shape["stroke-width"];
      context.setLineDash(shape["stroke-dasharray"]?.split(" ").map(Number) ?? []);
      context.stroke(outline);
    }
  }
}

function paintAt(context, [x, y], ...what) {
  context.save();
  context.translate(x, y);
  paint(context, ...what);
  context.restore();
}

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class SceneView {
  constructor(parent) {
    this.root = add(parent, "div", { className: "graph" });
    this.root.view = this;
    this.stage = add(this.root, "div", { className: "stage", role: "img" });
    this.legend = add(this.root, "div", { className: "legend" });
    this.tip = add(this.root, "div", { className: "tip", hidden: true });
    const tools = add(this.root, "div", { className: "tools" });
    const zoom = (factor) => () => this.network.moveTo({ scale: this.network.getScale() * factor });
    this.undo = add(tools, "button", { textContent: "Undo drags", onclick: () => this.onShift([]) });
    add(tools, "button", { textContent: "−", title: "Zoom out", onclick: zoom(0.8) });
    add(tools, "button", { textContent: "+", title: "Zoom in (or Ctrl and the wheel)", onclick: zoom(1.25) });
    add(tools, "button", { textContent: "Fit", title: "Show the whole picture", onclick: () => this.fit(0) });
    this.hint = add(this.root, "div", { className: "hint", textContent: "Drag to see the rest, or press Fit." });

    this.nodes = new vis.DataSet();
    this.edges = new vis.DataSet();
    this.network = new vis.Network(this.stage, { nodes: this.nodes, edges: this.edges }, {
      physics: false,
      autoResize: false,
      layout: { improvedLayout: false },
      nodes: { ctxRenderer: (node) => this.nodeRenderer(node) },
    });
    this.network.on("beforeDrawing", (context) => this.paintEdges(context));
    this.network.on("click", ({ pointer }) => this.pick(this.itemAt(pointer.DOM)));
    this.network.on("dragEnd", ({ nodes }) => nodes.length && this.onShift?.(this.shifts()));
    this.stage.onpointermove = (event) => this.hover(event.buttons ? null : { x: event.offsetX, y: event.offsetY });
    this.stage.onpointerleave = () => this.hover(null);
    // A plain wheel scrolls the page, as it does everywhere else.
    this.stage.addEventListener("wheel", (event) => event.ctrlKey || event.metaKey || event.stopPropagation(), true);
    this.resizing = new ResizeObserver(() => this.root.clientWidth === this.width || this.fit());
    this.resizing.observe(this.root);
  }

  show({ scene, layout, name, height, picked, onPick, onShift }) {
    const style = getComputedStyle(this.root);
    const ink = style.getPropertyValue("--st-text-color");
    this.theme = { ink, muted: ink, paper: style.getPropertyValue("--st-background-color") };
    // What a notebook has added through pyvis has no shapes of ours, and vis.js draws it.
    const added = scene.nodes.filter((node) => !node.shapes);
    this.edges.update(scene.edges.filter((edge) => !edge.points));
    scene = { ...scene, nodes: scene.nodes.filter((node) => node.shapes), edges: scene.edges.filter((edge) => edge.points) };
    Object.assign(this, { scene, height, picked, onPick, onShift });
    this.byId = new Map(scene.nodes.map((node) => [node.id, node]));
    this.undo.hidden = !scene.nodes.some(({ shift }) => shift.some(Boolean)) || !onShift;
    this.stage.ariaLabel = name;
    this.root.classList.toggle("small", scene.nodes.length <= 12);
    this.legend.replaceChildren();
    for (const [swatch, words] of scene.legend) {
      const entry = add(this.legend, "span");
      const context = add(entry, "canvas", { width: 60, height: 32, hidden: !swatch.length }).getContext("2d");
      context.scale(2, 2);
      paintAt(context, [0, 8], swatch, this.theme);
      entry.append(words);
    }
    this.nodes.remove(this.nodes.getIds().filter((id) => !this.byId.has(id)));
    this.nodes.update([...scene.nodes.map(({ id, x, y }) => ({ id, x, y, shape: "custom" })), ...added]);
    // While the layout is the same, the zoom stays as the user left it.
    if (!this.width || layout !== this.layout) this.fit();
    this.layout = layout;
    this.network.redraw();
  }

  // A picture that cannot be read in the room given grows downward, and shows its right end if it is too wide.
  fit(least = SMALLEST_ZOOM) {
    this.width = this.root.clientWidth;
    if (!this.width) return;
    const [left, top, width, height] = this.scene.bounds;
    const tallest = this.height ?? Math.max(420, innerHeight - 340);
    const scale = Math.max(least, Math.min(LARGEST_ZOOM, this.width / width, Math.max(SMALLEST_ZOOM, tallest / height)));
    const shown = Math.max(Math.ceil(height * scale), this.height ?? (this.scene.nodes.length > 12 ? 360 : 0));
    const hidden = Math.max(0, width - this.width / scale);
    this.hint.hidden = hidden < 20;
    this.network.setSize(`${this.width}px`, `${shown}px`);
    this.network.moveTo({ position: { x: left + (width + (this.hint.hidden ? 0 : hidden)) / 2, y: top + height / 2 }, scale });
  }

  // What the pointer is on, or else what was picked, stands out with its neighbours.
  focused() {
    const { nodes, edges } = this.scene;
    const id = this.hovered ?? this.picked;
    const near = edges.filter((edge) => [edge.id, edge.from, edge.to].includes(id));
    const alone = !near.length && !this.byId.has(id);
    return alone || nodes.length <= 3 ? null : new Set([id, ...near.flatMap((e) => [e.id, e.from, e.to])]);
  }

  alphaOf(item) {
    return !this.focus || this.focus.has(item.id) ? 1 : item.points ? FADED : 2.5 * FADED;
  }

  nodeRenderer({ ctx, id, x, y }) {
    const node = this.byId.get(id);
    const drawNode = () => {
      if (!node) return;
      const ring = { d: node.shapes[0].d, fill: "none", stroke: "ink", "stroke-width": 2 };
      paintAt(ctx, [x, y], id === this.picked ? [...node.shapes, ring] : node.shapes, this.theme, this.alphaOf(node));
    };
    return { drawNode, nodeDimensions: { width: node?.width ?? 0, height: node?.height ?? 0 } };
  }

  // How far a node has been dragged from its place in the scene.
  dragged(id) {
    const [node, now] = [this.byId.get(id), this.network.getPositions([id])[id]];
    return now ? [now.x - node.x, now.y - node.y] : [0, 0];
  }

  shifts() {
    return this.scene.nodes.map(({ id, shift }) => [id, ...this.dragged(id).map((way, axis) => way + shift[axis])]);
  }

  paintEdges(context) {
    if (!this.scene) return;
    this.focus = this.focused();
    const edges = this.scene.edges.map((edge) => ({ edge, alpha: this.alphaOf(edge) }));
    this.paths = new Map();
    for (const { edge, alpha } of edges.sort((a, b) => a.alpha - b.alpha)) {
      const [from, to] = [this.dragged(edge.from), this.dragged(edge.to)];
      const held = Math.min(5, edge.points.length / 2);
      const points = edge.points.map(([x, y], at) => {
        const [dx, dy] = at < held ? from : at >= edge.points.length - held ? to : [0, 0];
        return `${x + dx},${y + dy}`;
      });
      const path = new Path2D(`M${points[0]}C${points.slice(1).join(" ")}`);
      this.paths.set(edge, path);
      paintAt(context, [0, 0], edge.strokes, this.theme, alpha, path);
      paintAt(context, from, edge.start, this.theme, alpha);
      paintAt(context, to, edge.end, this.theme, alpha);
    }
    for (const { edge, alpha } of edges) {
      const [from, to] = [this.dragged(edge.from), this.dragged(edge.to)];
      paintAt(context, [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2], edge.middle, this.theme, alpha);
    }
  }

  itemAt(pointer) {
    const node = this.byId.get(this.network.getNodeAt(pointer));
    if (node) return node;
    const { x, y } = this.network.DOMtoCanvas(pointer);
    const probe = (this.probe ??= document.createElement("canvas").getContext("2d"));
    for (const reach of [2, 5, 10]) {
      probe.lineWidth = reach / this.network.getScale();
      for (const [edge, path] of this.paths ?? []) if (probe.isPointInStroke(path, x, y)) return edge;
    }
    return null;
  }

  hover(pointer) {
    const item = pointer && this.itemAt(pointer);
    this.tip.hidden = !item?.tooltip;
    this.stage.style.cursor = item ? "pointer" : "grab";
    if (item) {
      this.tip.textContent = item.tooltip;
      this.tip.style.left = `${Math.max(0, Math.min(pointer.x + 14, this.width - this.tip.offsetWidth))}px`;
      const above = pointer.y + 20 + this.tip.offsetHeight > this.root.offsetHeight;
      this.tip.style.top = `${above ? pointer.y - 16 - this.tip.offsetHeight : pointer.y + 20}px`;
    }
    if (item?.id !== this.hovered) {
      this.hovered = item?.id;
      this.network.redraw();
    }
  }

  pick(item) {
    this.picked = item?.id ?? null;
    this.network.redraw();
    this.onPick?.(this.picked);
  }

  close() {
    this.resizing.disconnect();
    this.network.destroy();
    this.root.remove();
  }
}

// Shows a scene inside `parent`, on the view that is already there if there is one, and returns the view.
function showScene(parent, options) {
  const view = parent.querySelector(".graph")?.view ?? new SceneView(parent);
  view.show(options);
  return view;
}
