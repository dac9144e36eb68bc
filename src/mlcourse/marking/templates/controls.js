// What each key, button and link does.
const step = (by) => act("Show", view.owners.length ? { step: by } : { owner: view.first ?? "" });
const openQueue = (queue, owner = "") => act("Show", { queue, owner });
const focusScore = (input) => (input.focus(), input.select());
const SHORTCUTS = {
  s: () => focusScore(document.querySelector("#work > .cell-score input") ?? $("score")),
  c: () => $("comment").focus(),
  r: () => view.queue !== ATTENTION && editItem(),
  u: () => act("Undo"),
  n: () => $("names").click(),
  q: () => openQueue($("queue").options[($("queue").selectedIndex + 1) % $("queue").length].value),
  arrowleft: () => step(-1),
  arrowright: () => step(1),
};

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const inText = target.matches("textarea, #marker, #item-text, select");
  const inNumber = target.matches("[inputmode]");
  const digit = ITEM_KEYS.indexOf(event.code.replace(/^(Digit|Numpad)/, "") || "none");
  let action;
  if (key === "Escape") action = closeEditor;
  else if (key === "Enter" && !event.shiftKey && !target.matches("button, a, summary")) {
    const inEditor = target.closest("#item-editor");
    action = target === $("marker") ? focusStart : () => attempt(inEditor ? saveItem : saveEntry);
  } else if (inText || event.ctrlKey || event.metaKey || event.altKey) return;
  else if (inNumber) action = key.length === 1 || !target.value ? SHORTCUTS[key.toLowerCase()] : null;
  else if (digit >= 0) action = () => toggle(view.rubric[digit + (event.shiftKey ? 10 : 0)]);
  else action = SHORTCUTS[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  // A key that is held down, or pressed before the next answer shows, was not meant for it.
  if (!busy && !event.repeat) action();
});

$("save").onclick = () => attempt(saveEntry);
$("item-save").onclick = () => attempt(saveItem);
$("item-add").onclick = () => editItem();
$("undo").onclick = SHORTCUTS.u;
$("previous").onclick = () => step(-1);
$("next").onclick = () => step(1);
$("queue").onchange = () => openQueue($("queue").value);
$("names").onchange = () => act("Show", {}, true);
$("marker").oninput = () => localStorage.setItem("marker", $("marker").value);
$("marker").value = localStorage.getItem("marker") ?? "";
addEventListener("pagehide", () => send("Leave"));
setInterval(async () => {
  const { queues } = await send("Stay");
  if (queues && document.activeElement !== $("queue")) showQueues(queues);
}, 1000 * STAY_SECONDS);

function openLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  openQueue(link.get("queue") ?? "", link.get("owner") ?? "");
}
addEventListener("hashchange", openLink);
openLink();
