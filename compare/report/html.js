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
    const sorted = document.createDocumentFragment();
    body.replaceChildren();
    for (const {row} of keyed)
      sorted.append(row);
    body.append(sorted);
  };

  const LEAST_ROWS_TO_FILTER = 10;
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  /* The fold that a row leads to goes with it. */
  const addFilter = frame => {
    const rows = [...frame.querySelector('tbody').rows].map(row => ({
      row,
      text: [...row.cells].map(cell => cell.textContent).join(' ').toLowerCase(),
      marked: Boolean(row.querySelector('.bad, .good, .doubtful')),
      fold: document.getElementById(row.cells[0].querySelector('a')?.hash.slice(1))?.closest('details'),
    }));
    if (rows.length < LEAST_ROWS_TO_FILTER)
      return;
    const search = make('input', {type: 'search', placeholder: 'Filter by name or verdict', ariaLabel: 'Filter the rows'});
    const onlyMarked = make('input', {type: 'checkbox'}), count = make('output', {});
    const choice = make('label', {hidden: rows.every(({marked}) => marked === rows[0].marked)}, onlyMarked, ' Only marked rows');
    const apply = () => {
      const words = search.value.toLowerCase().split(/\s+/);
      let shown = 0;
      for (const {row, text, marked, fold} of rows) {
        row.hidden = (onlyMarked.checked && !marked) || !words.every(word => text.includes(word));
        if (fold)
          fold.hidden = row.hidden;
        shown += !row.hidden;
      }
      count.value = `${shown < rows.length ? `${shown.toLocaleString('en')} of ` : ''}${rows.length.toLocaleString('en')} rows`;
    };
    frame.before(make('div', {className: 'filter', oninput: apply}, search, choice, count));
    apply();
  };
  document.querySelectorAll('.table').forEach(addFilter);

  /* With :has() in the style, a long page takes several times as long to load. */
  for (const [child, parent, name] of [['.spark', 'table', 'with-sparks'], ['td.bad', 'tr', 'failing']])
    for (const element of document.querySelectorAll(`.table ${child}`))
      element.closest(parent).classList.add(name);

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
    const target = address?.startsWith('#') && document.getElementById(address.slice(1));
    if (target)
      Object.assign(target.closest('details') ?? target, {open: true, hidden: false});
  });
}
