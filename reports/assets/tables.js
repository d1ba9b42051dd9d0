// Tables that sort, filter and show some rows at a time. The rows stay as the program's own markup
// until they are shown, so a long table costs little.

const FIRST_ROWS = 20, MORE_ROWS = 200, FEWEST_TO_FILTER = 8;

const textOf = markup => markup.replace(/<\/td>/g, ' ')
                             .replace(/<[^>]*>/g, '')
                             .replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code));

// A number, text, or null for an empty cell.
function sortKey(row, column) {
    const cell = row.split('</td>')[column], number = /data-n="([^"]*)"/.exec(cell);
    return number ? Number(number[1].replaceAll(',', '')) : textOf(cell).trim() || null;
}

function sortRows(rows, column, direction) {
    const {compare} = new Intl.Collator('en', {numeric: true});
    return rows.map(row => [sortKey(row, column), row])
        .sort(([a], [b]) => {
            if (a === null || b === null) return (a === null) - (b === null);
            return direction * (typeof a === 'number' ? a - b : compare(a, b));
        })
        .map(([, row]) => row);
}

// A word such as n=8 names a whole number, so it does not match n=80.
function hasWord(text, word) {
    const rests = text.split(word).slice(1);
    return /=[\d.]+$/.test(word) ? rests.some(rest => !/^[\d.]/.test(rest)) : rests.length > 0;
}

// Candidates that did not race come last, and wait for a click.
function firstRows(rows) {
    const idle = rows.findIndex(row => /^<tr><td class="(declined|skipped)"/.test(row));
    return Math.min(FIRST_ROWS, idle < 0 ? Infinity : Math.max(idle, FEWEST_TO_FILTER));
}

// Puts a live copy of `markup`, which holds one table, in the place of `original`.
function enlivenTable(original, markup) {
    const [head, body] = markup.split('<tbody>');
    const holder = element('div');
    holder.innerHTML = `${head}<tbody></tbody></table></div>`;
    let rows = body.match(/<tr>.*?<\/tr>/gs) ?? [], limit = firstRows(rows);
    const search = element('input', {
        type: 'search',
        placeholder: 'Filter',
        'aria-label': 'Filter the rows',
        oninput: () => show()
    });
    const count = element('span', {class: 'note', role: 'status'});
    const more =
        element('button', {class: 'more', onclick: () => show(limit += MORE_ROWS)}, 'Show more');

    function show() {
        const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
        const matches = row => {
            const text = textOf(row).toLowerCase();
            return words.every(word => hasWord(text, word));
        };
        const kept = words.length ? rows.filter(matches) : rows;
        holder.querySelector('tbody').innerHTML = kept.slice(0, limit).join('');
        count.textContent =
            `${Math.min(limit, kept.length)} of ${kept.length.toLocaleString('en')} rows`;
        more.hidden = kept.length <= limit;
    }

    const headings = [...holder.querySelectorAll('th')];
    headings.forEach((heading, column) => {
        const sort = () => {
            const isAscending = heading.ariaSort !== 'ascending';
            for (const other of headings) other.removeAttribute('aria-sort');
            heading.ariaSort = isAscending ? 'ascending' : 'descending';
            rows = sortRows(rows, column, isAscending ? 1 : -1);
            show();
        };
        heading.replaceChildren(
            element('button', {onclick: sort, title: 'Sort'}, heading.textContent));
    });
    if (rows.length >= FEWEST_TO_FILTER)
        holder.prepend(element('div', {class: 'filter'}, search, count));
    if (original.matches('noscript')) {
        const lengthen = () => show(limit = Math.max(limit, MORE_ROWS));
        addEventListener('beforeprint', lengthen);
        if (document.documentElement.matches('.printing')) lengthen();
    }
    holder.append(more);
    show();
    original.replaceWith(holder);
}

function enlivenTables(within) {
    for (const table of within.querySelectorAll('.table')) enlivenTable(table, table.outerHTML);
    for (const rows of within.querySelectorAll('noscript.rows'))
        enlivenTable(rows, rows.textContent);
}
