'use strict';
{
  const collator = new Intl.Collator(undefined, {numeric: true});

  /* Cells without a number come last, whichever way the column is sorted. */
  const sortRows = (body, column, sign) => {
    const keyed = [...body.rows].map(row => {
      const cell = row.cells[column];
      return {row, number: cell.dataset.order && Number(cell.dataset.order), text: cell.textContent};
    });
    keyed.sort((a, b) => (a.number === undefined) - (b.number === undefined) ||
                         sign * (a.number - b.number || collator.compare(a.text, b.text)));
    for (const {row} of keyed)
      body.append(row);
  };

  for (const heading of document.querySelectorAll('th')) {
    const button = document.createElement('button');
    button.append(...heading.childNodes);
    heading.append(button);
    button.onclick = () => {
      const body = heading.closest('table').tBodies[0];
      const numeric = [...body.rows].some(row => row.cells[heading.cellIndex].dataset.order);
      const present = heading.getAttribute('aria-sort');
      const descending = present ? present === 'ascending' : numeric;
      for (const other of heading.parentElement.cells)
        other.removeAttribute('aria-sort');
      heading.setAttribute('aria-sort', descending ? 'descending' : 'ascending');
      sortRows(body, heading.cellIndex, descending ? -1 : 1);
    };
  }

  document.addEventListener('click', event => {
    const address = event.target.closest('a')?.getAttribute('href');
    if (address?.startsWith('#'))
      document.getElementById(address.slice(1))?.closest('details')?.setAttribute('open', '');
  });
}
