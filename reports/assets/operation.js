// An operation's page: everything on it follows one chosen case.

const MOST_VARIANTS_SHOWN = 8;

// Gives a function that shows the case with an index, or with none, the one that was shown before.
function openOperation(section) {
    const op = readCases(section.querySelector('script').textContent);
    const articles = section.querySelector('noscript.cases').textContent.split('</article>');
    section.querySelector('h2').after(document.getElementById('workbench').content.cloneNode(true));
    const part = selector => section.querySelector(selector);
    const showInsight = openInsight(part('.insight'), op.variants);

    const timed = new Set(op.cases.flatMap(item => item.rows.map(row => row.variant)));
    const listed = op.variants.filter(variant => timed.has(variant));
    const bestVendor = item => leadersOf(item).find(row => row.variant.kind === 'vendor');
    const notable =
        new Set(op.cases.flatMap(item => [item.winner?.variant, bestVendor(item)?.variant]));
    const shown =
        new Set(listed.filter((variant, i) => i < MOST_VARIANTS_SHOWN || notable.has(variant)));
    const view = {
        op,
        item: firstCase(op),
        shows: variant => shown.has(variant),
        linkTo: item => `#${section.id}/${item.index}`
    };

    function drawControls() {
        const lines = axesThrough(op, view.item).map(line => line.axis);
        if (!lines.includes(view.along)) view.along = lines[0];
        const others = lines.filter(axis => axis !== view.along);
        if (!others.includes(view.across)) view.across = others[0];
        const axisChooser = (label, axes, name) =>
            axes.length < 2 ? [] : [chooser(label, axes, view[name], axis => {
                view[name] = axis;
                draw();
            })];
        part('[data-view=sizes] .options').replaceChildren(...axisChooser('along', lines, 'along'));
        part('[data-view=winners] .options')
            .replaceChildren(...axisChooser('against', others, 'across'));
        part('.controls')
            .replaceChildren(...[...op.axes]
                                 .filter(([axis]) => axis in view.item.axes)
                                 .map(
                                     ([axis, values]) => chooser(
                                         axis, values, view.item.axes[axis],
                                         value => location.hash = view.linkTo(
                                             nearestCase(op, view.item, axis, value)))));
    }

    // What had the keyboard's focus is made anew, so its successor takes it.
    function draw() {
        const focused = document.activeElement, name = focused.name,
              wasInMap = focused.closest('.map');
        drawControls();
        for (const figure of section.querySelectorAll('[data-view]')) {
            clearPlot(figure);
            figure.querySelector('.note').textContent = VIEWS[figure.dataset.view](figure, view);
        }
        if (name)
            [...section.querySelectorAll('select')].find(select => select.name === name)?.focus();
        if (wasInMap) part('.map [aria-current]').focus();
    }

    function showDetails() {
        const {label, winner, index} = view.item;
        part('.chosen').textContent =
            winner ? `${label}: ${winner.variant.name}, ${sayMeasured(winner.score)}` : label;
        part('.details').innerHTML = `${articles[index]}</article>`;
        part('article').removeAttribute('id');
        enlivenTables(part('.details'));
        showInsight([...part('.details').querySelectorAll('.tuned')]);
        const command = part('.command code'),
              copy = element(
                  'button', {
                      onclick: () => {
                          getSelection().selectAllChildren(command);
                          copy.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
                      }
                  },
                  'Copy');
        if (command) command.after(copy);
    }

    for (const variant of listed) {
        const button = element(
            'button', {
                'aria-pressed': shown.has(variant),
                title: variant.kind,
                onclick: () => {
                    if (!shown.delete(variant)) shown.add(variant);
                    button.ariaPressed = shown.has(variant);
                    draw();
                }
            },
            element('span', {class: `variant ${variant.classes}`}, variant.name));
        part('.legend').append(button);
    }

    return index => {
        const isFromAfar = !document.activeElement.closest('.controls, figure') &&
            !section.querySelector('figure:hover');
        view.item = op.cases[index] ?? view.item;
        draw();
        showDetails();
        if (index === undefined || !isFromAfar) return;
        part('.chosen').focus({preventScroll: true});
        part('.chosen').scrollIntoView();
    };
}
