const table = document.querySelector("#students");
const rows = [...table.tBodies[0].rows];
const search = document.querySelector("#search");
const section = document.querySelector("#section");

function filter() {
  const words = search.value.toLowerCase();
  for (const row of rows) {
    const inSection = !section?.value || row.dataset.section === section.value;
    row.hidden = !inSection || !row.textContent.toLowerCase().includes(words);
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector("#shown").textContent = shown < rows.length ? `${shown} of ${rows.length}` : shown;
}

function sortBy(header) {
  const descending = header.ariaSort === "ascending";
  const text = (row) => row.cells[header.cellIndex].textContent.trim();
  const value = (row) => parseFloat(text(row)) + 1 || 0; // No score sorts before 0.
  const order = header.classList.contains("number")
    ? (a, b) => value(a) - value(b)
    : (a, b) => text(a).localeCompare(text(b), undefined, { numeric: true });
  for (const other of header.parentElement.cells) other.ariaSort = null;
  header.ariaSort = descending ? "descending" : "ascending";
  table.tBodies[0].append(...rows.sort((a, b) => (descending ? order(b, a) : order(a, b))));
}

search.addEventListener("input", filter);
section?.addEventListener("change", filter);
for (const header of table.tHead.rows[0].cells) header.addEventListener("click", () => sortBy(header));
