const $ = (id) => document.getElementById(id);
const ATTENTION = "attention";
const ITEM_KEYS = "1234567890"; // With Shift, they give the next ten.
const STAY_SECONDS = 20;
const tab = Math.random().toString(36).slice(2);

let view = { queue: "", owners: [], rubric: [] }; // The server's last reply.
let applied = new Set(); // The ids of the rubric items that are switched on.
let editedItem = "";
let busy = false;

async function send(type, fields = {}) {
  const message = { type, tab, marker: $("marker").value.trim(), names: $("names").checked };
  Object.assign(message, { queue: view.queue, owner: view.owners[0] ?? "" }, fields);
  try {
    const headers = { "X-XSRFToken": document.querySelector("header").dataset.xsrf };
    const options = { method: "POST", headers, body: JSON.stringify(message), keepalive: type === "Leave" };
    const response = await fetch("message", options);
    if (response.ok) return await response.json();
    return { error: `The server answered ${response.status}. If it was restarted, open its new address.` };
  } catch {
    return { error: "The server does not answer. Is `mlcourse mark` still running?" };
  }
}

// Whatever was typed stays on screen after an error, and with `keepEntry`.
async function act(type, fields, keepEntry = false) {
  if (busy) return false;
  busy = document.body.ariaBusy = true;
  const reply = await send(type, fields);
  // Only the server's objection makes sure that a marker sees another's mark before replacing it.
  const seen = keepEntry && !reply.error && type === "Show" && view.owners.length ? { state: view.state } : {};
  if (reply.queue) show({ ...reply, ...seen }, keepEntry || Boolean(reply.error));
  const saving = ["SaveMark", "Settle", "SaveItem"].includes(type);
  $("error").textContent = reply.error ? `${saving ? "Not saved. " : ""}${reply.error}` : "";
  if (reply.also_here && !reply.error) $("error").textContent = `${reply.also_here} has this open too.`;
  busy = document.body.ariaBusy = false;
  return !reply.error;
}

function show(reply, keepEntry) {
  const typed = keepEntry ? cellScores().map((input) => [input.dataset.key, input.value]) : [];
  if (reply.question !== view.question) $("question").innerHTML = reply.question ?? "";
  view = { rubric: [], ...reply };
  const attention = view.queue === ATTENTION;
  history.replaceState(null, "", `mark#queue=${encodeURIComponent(view.queue)}`);
  document.querySelector("main").className = attention ? ATTENTION : "";
  $("work").innerHTML = view.work ?? `<p class="comment">${nothingLeft()}</p>`;
  $("entry").hidden = !view.owners.length;
  $("points").textContent = view.points;
  $("score-label").textContent = attention ? "Score for all the work" : "Score";
  $("save-label").textContent = attention ? "Accept, with any scores typed" : "Save, and next";
  const kept = new Map(typed);
  for (const input of cellScores()) input.value = kept.get(input.dataset.key) ?? "";
  if (!keepEntry) {
    applied = new Set(view.items);
    $("score").value = view.score ?? "";
    $("comment").value = view.comment ?? "";
    $("work").scrollTop = 0;
    scrollTo(0, 0);
    focusStart();
  }
  showQueues(view.queues);
  showRubric();
}

function focusStart() {
  const typesScores = view.owners.length && view.queue !== ATTENTION && !view.rubric.length;
  const first = !$("marker").value ? $("marker") : typesScores ? $("score") : $("work");
  first.focus({ preventScroll: true });
  first.select?.();
}

function nothingLeft() {
  const left = view.elsewhere ? `Other markers have the last ${view.elsewhere}.` : "Nothing waits here.";
  return `${left} Press Q for the next queue${view.first ? ", or → to look through this one" : ""}.`;
}

function showQueues(queues) {
  const option = (q) => new Option(`${q.label} (${q.total - q.done} left)`, q.id, false, q.id === view.queue);
  $("queue").replaceChildren(...queues.map(option));
  const { done, total } = queues.find((q) => q.id === view.queue) ?? { done: 0, total: 0 };
  Object.assign($("progress"), { max: total || 1, value: total ? done : 1 });
  $("count").textContent = `${done} of ${total}`;
}

function showRubric() {
  const rows = view.rubric.map((item, index) => {
    const row = Object.assign(document.createElement("div"), { className: "item" });
    const key = index < 20 ? `<kbd>${index < 10 ? "" : "⇧"}${ITEM_KEYS[index % 10]}</kbd>` : "<i></i>";
    row.innerHTML = `<button class="apply" aria-pressed="${applied.has(item.id)}">${key}
      <b>${item.points > 0 ? "+" : ""}${+item.points.toFixed(2)}</b><span>${item.html}</span></button>
      <button aria-label="Change item ${index + 1}" title="Change it, in every answer">✎</button>`;
    row.children[0].onclick = () => toggle(item);
    row.children[1].onclick = () => editItem(item);
    return row;
  });
  $("rubric").replaceChildren(...rows);
  // A preview only: the server works the score out from the items.
  const points = view.rubric.filter((item) => applied.has(item.id)).map((item) => item.points);
  const sum = points.reduce((a, b) => a + b, Math.max(...points) < 0 ? view.points : 0);
  $("score").placeholder = points.length ? +Math.min(Math.max(sum, 0), view.points).toFixed(2) : "";
}

function toggle(item) {
  if (!item || !view.owners.length) return;
  if (!applied.delete(item.id)) applied.add(item.id);
  $("score").value = "";
  showRubric();
  $("work").focus({ preventScroll: true });
}

function editItem(item = { id: "", text: "", points: "" }) {
  editedItem = item.id;
  $("item-text").value = item.text;
  $("item-points").value = item.points;
  $("item-editor").hidden = false;
  $("item-text").focus();
}

const cellScores = () => [...document.querySelectorAll("[data-key]")];

// Returns null for an empty box, and throws for anything else that is no number.
function numberIn(input) {
  const text = input.value.trim().replace(",", ".").replace("−", "-");
  if (text && !/^[-+]?(\d+\.?\d*|\.\d+)$/.test(text)) throw new RangeError(`“${input.value}” is no number.`);
  return text ? Number(text) : null;
}

async function saveItem() {
  const item = { id: editedItem, text: $("item-text").value, points: numberIn($("item-points")) ?? 0 };
  if (await act("SaveItem", item, true)) closeEditor();
}

function closeEditor() {
  $("item-editor").hidden = true;
  $("work").focus({ preventScroll: true });
}

function saveEntry() {
  if (!view.owners.length) return;
  const [score, comment, state] = [numberIn($("score")), $("comment").value, view.state];
  if (view.queue !== ATTENTION) {
    return act("SaveMark", { owners: view.owners, state, items: [...applied], score, comment });
  }
  const typed = cellScores().filter((input) => input.value.trim());
  const scores = Object.fromEntries(typed.map((input) => [input.dataset.key, numberIn(input)]));
  return act("Settle", { state, scores, total: score, comment, author: $("author")?.value ?? "" });
}

async function attempt(action) {
  try {
    await action();
  } catch (error) {
    $("error").textContent = `Not saved. ${error.message}`;
  }
}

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
