// One move is under way at a time, so a wild drag never queues work. The end of a drag is sent at once.
const PAUSE_MS = 110;
const sliders = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  const input = parentElement.querySelector("input");
  const output = parentElement.querySelector("output");
  if (!sliders.has(input)) sliders.set(input, { dragging: false, sent: null, sentAt: 0, timer: 0 });
  const slider = sliders.get(input);
  const answered = () => !slider.sent || slider.sent.id === data.answered;

  const send = () => {
    clearTimeout(slider.timer);
    slider.sent = { threshold: Number(input.value), dragging: slider.dragging, id: Math.random().toString(36) };
    slider.sentAt = performance.now();
    setStateValue("move", slider.sent);
  };
  const catchUp = () => {
    clearTimeout(slider.timer);
    if (data.live && slider.dragging && answered() && Number(input.value) !== data.threshold) {
      slider.timer = setTimeout(send, slider.sentAt + PAUSE_MS - performance.now());
    }
  };
  const drag = (dragging) => {
    slider.dragging = dragging;
    document.body.classList.toggle("threshold-moving", dragging);
  };
  const release = () => {
    if (!slider.dragging) return;
    drag(false);
    send();
  };

  input.oninput = () => {
    drag(true);
    output.textContent = input.value;
    catchUp();
  };
  // No change event comes when a drag ends where it began.
  input.onchange = input.onpointerup = input.onblur = release;

  input.ariaLabel = parentElement.querySelector(".name").textContent = data.label;
  if (!slider.dragging && answered()) input.value = output.textContent = data.threshold;
  catchUp();
  return () => {
    clearTimeout(slider.timer);
    drag(false);
  };
}
