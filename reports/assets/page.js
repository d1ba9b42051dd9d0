// Shows the section that the address names: #d0, #d0-gemm, #d0-gemm/12 for a case, or #versus.

const sections = [...document.querySelectorAll('section')];
const opened = new Map();

function showSection(section, index) {
    if (!opened.has(section)) {
        enlivenTables(section);
        opened.set(section, section.matches('.operation') ? openOperation(section) : () => {});
    }
    opened.get(section)(index);
}

function route() {
    const [id, index] = location.hash.slice(1).split('/');
    const section = sections.find(each => each.id === id) ?? sections[0],
          device = section.closest('.device');
    for (const each of document.querySelectorAll('section, .device'))
        each.classList.toggle('shown', each === section || each === device);
    // Another device opens on the same operation, if it has that.
    for (const link of document.querySelectorAll('.devices a')) {
        const home = link.hash.slice(1).split('-')[0], same = section.id.replace(/^[^-]*/, home);
        link.href = `#${document.getElementById(same) ? same : home}`;
    }
    for (const link of document.querySelectorAll('nav a'))
        link.ariaCurrent = link.hash === `#${section.id}` ? 'page' : null;
    document.title = `${section.querySelector('h2').textContent} · gputune`;
    showSection(section, /^\d+$/.test(index) ? Number(index) : undefined);
    if (index === undefined) scrollTo(0, 0);
}

function redraw(isPrinting) {
    document.documentElement.classList.toggle('printing', isPrinting);
    for (const section of sections)
        if (isPrinting || section.matches('.shown')) showSection(section);
}

if (sections.length) {
    addEventListener('hashchange', route);
    addEventListener('beforeprint', () => redraw(true));
    addEventListener('afterprint', () => redraw(false));
    matchMedia('(prefers-color-scheme: dark)')
        .addEventListener('change', () => redraw(document.documentElement.matches('.printing')));
    route();
}
