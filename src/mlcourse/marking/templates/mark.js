// Talk to the server, and show its replies. `controls.js` follows in the same script.
const $ = (id) => document.getElementById(id);
const ATTENTION = "attention";
const ITEM_KEYS = "1234567890"; // With Shift, they give the next ten.
const STAY_SECONDS = 20;
const tab = Math.random().toString(36).slice(2);

let view = { queue: "", owners: [], rubric: [] }; // The server's last reply.
let applied = new Set(); // The ids of the rubric items that are switched on.
let editedItem = "";
let busy = false;
let lastAddUp = 0; // Replies may overtake each other.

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
  showRubricScore();
}

// What the items add up to stands in the empty score box.
async function showRubricScore() {
  const number = ++lastAddUp;
  const { score } = applied.size ? await send("AddUp", { items: [...applied] }) : {};
  if (number === lastAddUp) $("score").placeholder = score ?? "";
}

function toggle(item) {
  if (!item || !view.owners.length) return;
  if (!applied.delete(item.id)) applied.add(item.id);
  $("score").value = "";
  showRubric();
  $("rubric").children[view.rubric.indexOf(item)].scrollIntoView({ block: "nearest" });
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
