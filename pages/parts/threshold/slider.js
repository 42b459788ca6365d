// A move redraws the counts alone, which is quick. Once the slider rests, a last move redraws the whole page.
// During a drag one move is under way at a time, so a wild drag never queues work.
const PAUSE_MS = 110;
const sliders = new WeakMap();

export default function ({ parentElement, data, setStateValue }) {
  const input = parentElement.querySelector("input");
  const output = parentElement.querySelector("output");
  if (!sliders.has(input)) sliders.set(input, { held: false, sent: { last: true }, sentAt: 0, timer: 0 });
  const slider = sliders.get(input);
  const answered = () => !slider.sent.id || slider.sent.id === data.answered;
  const moved = () => Number(input.value) !== slider.sent.threshold;

  const send = (last) => {
    clearTimeout(slider.timer);
    slider.sent = { threshold: Number(input.value), last, id: Math.random().toString(36) };
    slider.sentAt = performance.now();
    setStateValue("move", slider.sent);
  };
  const goOn = () => {
    clearTimeout(slider.timer);
    if (!answered()) return;
    if (slider.held && data.live && moved()) {
      slider.timer = setTimeout(send, slider.sentAt + PAUSE_MS - performance.now(), false);
    } else if (!slider.held && !slider.sent.last) {
      slider.timer = setTimeout(send, PAUSE_MS, true);
    }
  };

  input.oninput = () => {
    slider.held = true;
    document.body.classList.add("threshold-moving");
    output.textContent = input.value;
    goOn();
  };
  // No change event comes when a drag ends where it began.
  input.onchange = input.onpointerup = input.onblur = () => {
    if (!slider.held) return;
    slider.held = false;
    send(false);
  };

  input.ariaLabel = parentElement.querySelector(".name").textContent = data.label;
  if (!slider.held && slider.sent.last && answered()) {
    input.value = output.textContent = data.threshold;
    slider.sent = { last: true };
    document.body.classList.remove("threshold-moving");
  }
  goOn();
  return () => {
    clearTimeout(slider.timer);
    document.body.classList.remove("threshold-moving");
  };
}
