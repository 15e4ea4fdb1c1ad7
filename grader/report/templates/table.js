// Sorts and searches the table of students.
const table = document.getElementById("class");
const body = table.tBodies[0];
const rows = [...body.rows];
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const words = rows.map((row) => plain(`${row.dataset.words} ${row.textContent}`));
const alphabet = new Intl.Collator(undefined, { numeric: true });

document.getElementById("search").addEventListener("input", (event) => {
  const wanted = plain(event.target.value).split(/\s+/);
  rows.forEach((row, index) => {
    row.hidden = !wanted.every((word) => words[index].includes(word));
  });
  const shown = rows.filter((row) => !row.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${rows.length}`;
});

const headers = [...table.tHead.rows[0].cells];
headers.forEach((header, column) => {
  header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const keyed = rows.map((row) => {
      const cell = row.cells[column];
      return { row, key: column ? Number(cell.dataset.mark) : cell.firstChild.textContent };
    });
    keyed.sort((a, b) => sign * (column ? a.key - b.key : alphabet.compare(a.key, b.key)));
    body.replaceChildren();
    body.append(...keyed.map(({ row }) => row));
  });
});
