// The six views of an operation. Each draws into its figure, and gives the note to put under it.
// `view` has the operation, the chosen case, the axes to draw along, and the variants to show.

const DASHES = {
    naive: [2, 3],
    cpu: [7, 4]
};
const MOST_POINTS = 1000, MOST_MAP_SIDE = 40;

// What `items` have in common: the axes that the chosen case's label names, or that vary elsewhere.
function sayChoices({op, item}, items) {
    const named = item.label.split(' ').map(word => word.split('=')[0]);
    return Object.entries(item.axes)
               .filter(([axis]) => named.includes(axis) || op.axes.has(axis))
               .filter(([axis, value]) => items.every(other => other.axes[axis] === value))
               .map(pair => pair.join('='))
               .join(' ') ||
        'the defaults';
}

// A dataset for each variant that has points. A point is {row, x, y, tip}.
function byVariant(view, points, extra = () => ({})) {
    return view.op.variants.filter(view.shows)
        .map(variant => ({
                 ...lookOf(variant),
                 ...extra(variant),
                 data: points.filter(point => point.row.variant === variant)
             }))
        .filter(dataset => dataset.data.length);
}

function drawSizes(figure, view) {
    const axis = view.along;
    if (!axis) return 'No other case differs from this one in a single axis.';
    const values = view.op.axes.get(axis);
    const line = casesThrough(view.op, view.item, [
                     axis
                 ]).sort((a, b) => values.indexOf(a.axes[axis]) - values.indexOf(b.axes[axis]));
    const isSize = line.every(item => item.axes[axis] > 0);
    const points = line.flatMap(
        (item, i) => leadersOf(item)
                         .filter(row => view.shows(row.variant))
                         .map(row => ({
                                  row,
                                  x: isSize ? Number(item.axes[axis]) : i,
                                  y: row.score,
                                  low: row.low,
                                  high: row.high,
                                  link: view.linkTo(item),
                                  tip: [
                                      row.name,
                                      `${axis}=${item.axes[axis]}: ${sayTime(row.score)} (${
                                          sayTime(row.low)} to ${sayTime(row.high)})`
                                  ],
                              })));
    if (!points.length) return 'Nothing shown has a time.';
    const sizes = line.map(item => Number(item.axes[axis])),
          crossovers = isSize ? crossoversOf(line, axis) : [];
    const near = ({size}) => sayNumber(size < 10 ? Number(size.toPrecision(2)) : Math.round(size));
    plot(figure, {
        description: `Time against ${axis}`,
        datasets: byVariant(view, points, ({kind}) => ({
                                              showLine: isSize,
                                              borderDash: DASHES[kind],
                                              borderWidth: kind === 'custom' ? 2.5 : 1.5,
                                              pointBorderWidth: 1
                                          })),
        x: isSize ?
            logAxis(
                axis, sizes, String,
                {margin: 1.06, ticks: sizes.length <= 16 ? spacedTicks(sizes) : undefined}) :
            {
                ...rowAxis(line.map(item => item.axes[axis])),
                reverse: false,
                title: {display: true, text: axis}
            },
        y: logAxis('', points.flatMap(point => [point.low, point.high]), sayTime),
        rules: crossovers.slice(0, 12).map(
            crossover => ({x: crossover.size, text: `≈ ${near(crossover)}`})),
    });
    const changes = crossovers.slice(0, 4).map(
        crossover => `${crossover.to.name} from ${axis}\u00a0≈\u00a0${near(crossover)}`);
    const lead = crossovers.length ? ` ${crossovers[0].from.name} wins, then ${changes.join(', ')}${
                                         crossovers.length > 4 ? ', and so on' : ''}.` :
                                     '';
    const key =
        [['naive', ' A dotted line is naive.'], ['cpu', ' A dashed line is on the CPU.']]
            .filter(([kind]) => isSize && points.some(point => point.row.variant.kind === kind))
            .map(([, text]) => text)
            .join('');
    return `Each variant's best candidate, with its interval, at ${sayChoices(view, line)}.${lead}${
        key}`;
}

function drawWinners(figure, view) {
    const axes = [view.along, view.across].filter(Boolean);
    const plane = casesThrough(view.op, view.item, axes);
    const valuesOf = axis => {
        const values = axis ? inOrder(new Set(plane.map(item => item.axes[axis]))) : [undefined];
        const first = Math.max(
            0,
            Math.min(
                values.indexOf(view.item.axes[axis]) - MOST_MAP_SIDE / 2,
                values.length - MOST_MAP_SIDE));
        return values.slice(first, first + MOST_MAP_SIDE);
    };
    const at =
        new Map(plane.map(item => [`${item.axes[view.along]} ${item.axes[view.across]}`, item]));
    const cell = item => {
        if (!item) return element('td');
        const {winner} = item, classes = winner?.variant.classes;
        return element(
            'td', {},
            element(
                'a', {
                    href: view.linkTo(item),
                    class: classes,
                    title: `${item.label}: ${winner?.name ?? 'no winner'}`,
                    'aria-current': item === view.item ? 'true' : undefined
                },
                element('span', {class: 'variant'}, winner?.variant.name ?? 'none'), ' ',
                element('small', {}, winner ? sayMeasured(winner.score) : '')));
    };
    // The longer axis runs down, since names are wide.
    const heading = (axis, value, scope) => element('th', {scope}, axis ? `${axis}=${value}` : '');
    const columns = valuesOf(view.across);
    figure.querySelector('.plot').append(element(
        'table', {class: 'map'},
        element(
            'tr', {}, element('td'), ...columns.map(value => heading(view.across, value, 'col'))),
        ...valuesOf(view.along)
            .map(
                row => element(
                    'tr', {}, heading(view.along, row, 'row'),
                    ...columns.map(column => cell(at.get(`${row} ${column}`)))))));
    const area = figure.querySelector('.plot'),
          chosen = area.querySelector('[aria-current]')?.parentElement;
    if (chosen)
        area.scrollTo(
            chosen.offsetLeft - area.clientWidth / 2, chosen.offsetTop - area.clientHeight / 2);
    return `At ${sayChoices(view, plane)}. Choose a cell to see that case.`;
}

function drawErrors(figure, view) {
    const rows = view.item.rows.filter(row => view.shows(row.variant) && row.error !== null);
    const times = rows.map(row => row.score).filter(Boolean);
    if (!times.length) return 'Nothing shown has a time.';
    const {tolerance} = rows[0],
          errors = [...rows.map(row => row.error), tolerance].filter(error => error > 0);
    const floor = Math.min(1, ...errors) / 10, edge = 2 * Math.max(...times);
    const points = rows.map(
        row => ({
            row,
            x: row.score ?? edge,
            y: row.error || floor,
            tip: [
                row.name,
                `${row.score ? sayTime(row.score) : 'wrong'}, error ${row.error.toExponential(1)}`
            ]
        }));
    plot(figure, {
        description: 'Error against time',
        datasets: byVariant(view, points),
        x: logAxis('time', points.map(point => point.x), sayTime),
        y: logAxis(
            'error', [...errors, ...points.map(point => point.y)], error => error.toExponential(0),
            {margin: 4}),
        rules: tolerance > 0 ? [{y: tolerance, text: 'tolerance'}] : [],
    });
    return 'Every candidate that gave an answer.' +
        (rows.some(row => !row.score) ? ' A wrong one has no time, and is at the far right.' : '') +
        (rows.some(row => !row.error) ? ' An error of 0 is at the bottom.' : '');
}

function drawSamples(figure, view) {
    const rows = view.item.rows.filter(row => view.shows(row.variant) && row.samples?.length);
    if (!rows.length) return 'Nothing shown has samples.';
    const sayChange = percent => `${percent > 0 ? '+' : ''}${sayNumber(percent)}%`;

    // One stall must not flatten the rest.
    const sizes = rows.flatMap(row => row.samples.map(offset => Math.abs(offset) / 100))
                      .sort((a, b) => a - b);
    const edge = Math.max(1, 3 * sizes[Math.floor(0.9 * (sizes.length - 1))]);
    const points = rows.flatMap((row, i) => row.samples.map((offset, k) => {
        const scatter = row.samples.length > 6 ? (k * 0.618 % 1 - 0.5) / 2 : 0;
        const tip =
            [row.name, `${sayTime(row.score * (1 + offset / 1e4))}, ${sayChange(offset / 100)}`];
        const x = Math.max(-edge, Math.min(offset / 100, edge));
        return {row, x, y: i + scatter, tip, isBeyond: x !== offset / 100};
    }));
    const faded = variant => `color-mix(in srgb, ${lookOf(variant).borderColor} 40%, transparent)`;
    plot(figure, {
        description: 'The spread of the samples',
        datasets: byVariant(
            view, points,
            variant => ({
                pointRadius: ({raw}) => raw?.isBeyond ? 6 : 3,
                pointStyle: ({raw}) => raw?.isBeyond ? 'crossRot' : lookOf(variant).pointStyle,
                backgroundColor: faded(variant)
            })),
        x: {
            title: {display: true, text: 'from its own median'},
            grace: '5%',
            ticks: {callback: sayChange, maxRotation: 0, maxTicksLimit: 7}
        },
        y: rowAxis(rows.map(row => row.variant.name)),
        rules: [{x: 0, text: ''}],
    });
    return 'Up to 40 of each, evenly spaced in rank. A clear loser leaves the race after a few.' +
        (sizes.at(-1) > edge ? ` A cross is more than ${sayNumber(edge)}% off.` : '');
}

function drawMemory(figure, view) {
    const rows = leadersOf(view.item).filter(row => view.shows(row.variant)).slice(0, 10);
    const points = rows.flatMap(
        (row,
         y) => [[row.onDevice, 'device'], [row.onHost, 'host']]
                   .filter(([bytes]) => bytes)
                   .map(
                       ([x, home]) =>
                           ({row, x, y, home, tip: [row.name, `${sayBytes(x)} on the ${home}`]})));
    if (!points.length) return 'Nothing shown has a measure of its memory.';
    // A host's bookkeeping beside a device's data is no news.
    const most = Math.max(...points.map(point => point.x)),
          shown = points.filter(point => point.home === 'device' || point.x > most / 50);
    const step = 2 ** Math.ceil(Math.log2(most / 5));
    plot(figure, {
        description: 'Peak memory',
        datasets: shown.map(point => {
            const isHost = point.home === 'host',
                  shift = shown.some(other => other !== point && other.y === point.y) ?
                isHost ? 0.2 : -0.2 :
                0;
            return {
                ...lookOf(point.row.variant),
                showLine: true,
                borderWidth: shift ? 5 : 10,
                pointRadius: 0,
                borderDash: isHost ? [3, 2] : [],
                data: [0, point.x].map(x => ({...point, x, y: point.y + shift}))
            };
        }),
        x: {
            min: 0,
            ticks: {stepSize: step, callback: sayBytes, maxRotation: 0},
            title: {display: true, text: 'with the operands'}
        },
        y: {...rowAxis(rows.map(row => row.variant.name)), grid: {display: false}},
    });
    return 'Of each variant\'s best candidate.' +
        (shown.some(point => point.home === 'host') ? ' A striped bar is on the host.' : '');
}

function drawRoofline(figure, view) {
    const {cases, ceilings} = view.op, stride = Math.ceil(cases.length / MOST_POINTS);
    const points = cases
                       .filter(
                           item => item.winner && item.flops && item.bytes &&
                               view.shows(item.winner.variant) &&
                               (item.index % stride === 0 || item === view.item))
                       .map(item => {
                           const row = item.winner, y = item.flops * (row.passes || 1) / row.score;
                           return {
                               row,
                               item,
                               x: item.flops / item.bytes,
                               y,
                               link: view.linkTo(item),
                               tip: [item.label, `${row.name}: ${sayRate(y)}FLOP/s`]
                           };
                       });
    if (!points.length) return 'No winner shown has a count of flops and bytes.';
    const copy = ceilings.copy_bytes_per_s;
    const roofs = [
        ['FP32', ceilings.fp32_flops_per_s, []], ['FP64', ceilings.fp64_flops_per_s, [6, 4]]
    ].filter(([, rate]) => rate && copy);
    const x = logAxis(
        'flops for each byte',
        [...points.map(point => point.x), ...roofs.map(([, rate]) => rate / copy)], sayNumber,
        {margin: 2});
    const lines =
        roofs.map(([name, rate, borderDash]) => ({
                      showLine: true,
                      borderDash,
                      borderColor: pageColour('faint'),
                      borderWidth: 1.5,
                      pointRadius: 0,
                      data: [x.min, rate / copy, x.max].map(
                          at => ({
                              x: at,
                              y: Math.min(rate, at * copy),
                              tip: `${name}: ${sayRate(rate)}FLOP/s; copies: ${sayRate(copy)}B/s`
                          })),
                  }));
    const ring = {
        pointRadius: 9,
        pointHoverRadius: 9,
        backgroundColor: 'transparent',
        borderColor: pageColour('ink'),
        borderWidth: 1.5,
        data: points.filter(point => point.item === view.item)
    };
    plot(figure, {
        description: 'The winners against the card\'s ceilings',
        datasets: [...byVariant(view, points), ring, ...lines],
        x,
        y: logAxis(
            'FLOP/s', [...points, ...lines.flatMap(line => line.data)].map(point => point.y),
            sayRate, {margin: 2}),
    });
    return `Every case's winner${ring.data.length ? '; this one is ringed' : ''}. ` +
        (roofs.length ?
             'The roofs are this card\'s copy rate, and its FP32 (solid) and FP64 (dashed) products. Tensor cores and caches can pass them.' :
             'This sweep measured no ceilings.');
}

const VIEWS = {
    sizes: drawSizes,
    winners: drawWinners,
    errors: drawErrors,
    samples: drawSamples,
    memory: drawMemory,
    roofline: drawRoofline
};
