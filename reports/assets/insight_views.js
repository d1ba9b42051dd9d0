// The views of one variant's parameters. Each draws into its figure, and gives the note to put
// under it, or nothing if it has nothing to show. `tuned` is from readTuned, with the variant, and
// the tables that insight.c wrote.

const sayFactor = ratio => `${ratio.toFixed(ratio < 9.995 ? 2 : ratio < 99.5 ? 1 : 0)}×`;
const sayCount = count => count.toLocaleString('en');

// Where a time lies between the variant's fastest and `slowest`, from 0 to 1 on a log scale.
function placeOf({timed}, score, slowest) {
    const fastest = timed[0].score;
    return Math.log(score / fastest) / Math.log(Math.max(slowest / fastest, 1.25));
}

function drawWeights(figure, {weights}) {
    if (!weights) return;
    figure.querySelector('.plot').append(weights);
    return 'An effect is the mean factor by which the time changes when that parameter alone does.' +
        (weights.querySelector('.faint') ? ' A faint one is under 2%, or within the noise.' : '');
}

function spreadBar(tuned, candidates) {
    const [best, lower, median, upper, worst] =
        [0, 0.25, 0.5, 0.75, 1].map(share => quantileOf(candidates, share));
    const at = score => 100 * placeOf(tuned, score, tuned.timed.at(-1).score);
    const part = (kind, from, to) =>
        element('span', {class: kind, style: `left: ${at(from)}%; width: ${at(to) - at(from)}%`});
    const title = `${sayMeasured(best)} to ${sayMeasured(worst)}; the middle half ${
        sayMeasured(lower)} to ${sayMeasured(upper)}; median ${sayMeasured(median)}`;
    return element(
        'span', {class: 'spread', role: 'img', title, 'aria-label': title},
        part('all', best, worst), part('half', lower, upper), part('median', median, median));
}

function spreadTable(tuned, param) {
    const timed = groupedBy(tuned.timed, param.binOf);
    const row = (label, bin) => {
        const candidates = timed.get(bin), best = candidates?.[0];
        return element(
            'tr',
            {class: bin === param.binOf(tuned.best) ? 'best' :
                 best                               ? undefined :
                                                      'faint'},
            element('th', {scope: 'row'}, label),
            element(
                'td', {class: 'n', title: best && tuned.nameOf(best)},
                best ? sayMeasured(best.score) : 'none'),
            element('td', {}, best ? spreadBar(tuned, candidates) : ''),
            element('td', {class: 'n'}, sayCount(candidates?.length ?? 0)));
    };
    const headings = [param.name, 'best', 'spread', 'timed'].map(
        (text, i) => element('th', {class: i % 2 ? 'n' : undefined}, text));
    return element(
        'table', {class: 'spreads'}, element('thead', {}, element('tr', {}, ...headings)),
        element('tbody', {}, ...param.labels.map(row)));
}

function drawValues(figure, tuned) {
    const {timed, params} = tuned;
    if (!timed.length) return;
    figure.querySelector('.plot').append(...params.map(param => spreadTable(tuned, param)));
    return `A line runs from the best to the worst, and its box holds the middle half and the median. All have one logarithmic scale, for times from ${
        sayMeasured(timed[0].score)} to ${sayMeasured(timed.at(-1).score)}.`;
}

function heatMap(tuned, down, across) {
    const keyOf = candidate => `${down.binOf(candidate)} ${across.binOf(candidate)}`;
    const timed = groupedBy(tuned.timed, keyOf), tried = new Set(tuned.tried.map(keyOf));
    const slowest = Math.max(...[...timed.values()].map(([best]) => best.score));
    const cell = key => {
        if (!timed.has(key)) return element('td', {class: 'faint'}, tried.has(key) ? 'none' : '');
        const [best] = timed.get(key);
        return element(
            'td', {
                class: key === keyOf(tuned.best) ? 'best' : undefined,
                style: `--heat: ${(1 - placeOf(tuned, best.score, slowest)).toFixed(3)}`,
                title: `${tuned.nameOf(best)}: ${sayMeasured(best.score)}, the best of ${
                    sayCount(timed.get(key).length)}`
            },
            sayFactor(best.score / tuned.best.score));
    };
    const heading = (param, label, scope) => element('th', {scope}, `${param.name}=${label}`);
    return element(
        'table', {class: 'map heat'},
        element(
            'tr', {}, element('td'), ...across.labels.map(label => heading(across, label, 'col'))),
        ...down.labels.map(
            (label, row) => element(
                'tr', {}, heading(down, label, 'row'),
                ...across.labels.map((_, column) => cell(`${row} ${column}`)))));
}

// `pair` has the names that the reader chose, and outlasts the case.
function drawPairs(figure, tuned, pair) {
    const names = tuned.params.map(param => param.name);
    if (names.length < 2 || !tuned.best) return;
    const shown =
        [...new Set([...pair, ...names].filter(name => names.includes(name)))].slice(0, 2);
    const draw = () => figure.querySelector('.plot').replaceChildren(
        heatMap(tuned, ...shown.map(name => tuned.params[names.indexOf(name)])));
    const choosers = ['rows', 'columns'].map((label, i) => chooser(label, names, shown[i], name => {
                                                 if (name === shown[1 - i])
                                                     choosers[1 - i].lastChild.value =
                                                         shown[1 - i] = shown[i];
                                                 shown[i] = name;
                                                 pair.splice(0, 2, ...shown);
                                                 draw();
                                             }));
    figure.querySelector('.options').replaceChildren(...choosers);
    draw();
    return 'The best time with both values, over the best of all. A stronger colour is faster. "None" means that no candidate tried there has a time, and an empty cell that none was tried.';
}

// The candidates as dots, with a ring around the best, if it is among them.
function scatterOf(tuned, candidates, xOf, say) {
    const pointOf = each => ({
        x: xOf(each),
        y: each.score,
        get tip() {
            return [tuned.nameOf(each), `${sayMeasured(each.score)}, ${say(xOf(each))}`];
        }
    });
    const look = lookOf(tuned.variant), points = thinned(candidates.map(pointOf));
    const ring = {
        clip: false,
        pointRadius: 8,
        pointHoverRadius: 8,
        backgroundColor: 'transparent',
        borderColor: pageColour('ink'),
        borderWidth: 1.5,
        data: candidates.filter(each => each === tuned.best).map(pointOf)
    };
    const dots = {
        ...look,
        clip: false,
        pointRadius: points.length > 100 ? 2 : 3,
        borderWidth: 0,
        backgroundColor: `color-mix(in srgb, ${look.borderColor} 60%, transparent)`,
        data: points
    };
    return {
        datasets: [ring, dots],
        y: timeAxis(candidates[0].score, candidates.at(-1).score),
        pointOf
    };
}

// A narrow range has too few round values for a logarithmic axis.
function timeAxis(fastest, slowest) {
    return slowest > 2 * fastest ? logAxis('', [fastest, slowest], sayTime, {margin: 1.15}) :
                                   {grace: '10%', ticks: {callback: sayTime, maxTicksLimit: 6}};
}

function linearAxis(title, say) {
    return {
        min: 0,
        title: {display: true, text: title},
        ticks: {callback: say, maxRotation: 0, maxTicksLimit: 7}
    };
}

function drawProgress(figure, tuned) {
    const dated = tuned.timed.filter(each => each.elapsed);
    if (dated.length < 2) return;
    const {datasets, y, pointOf} =
        scatterOf(tuned, dated, each => each.elapsed, seconds => `after ${sayTime(seconds)}`);
    const records = recordsOf(dated), last = records.at(-1),
          end = tuned.tried.reduce((latest, each) => Math.max(latest, each.elapsed ?? 0), 0);
    const line = {
        label: 'the best so far',
        showLine: true,
        stepped: true,
        borderColor: pageColour('ink'),
        borderWidth: 1.5,
        pointRadius: 0,
        data: [...records.map(pointOf), {...pointOf(last), x: end}]
    };
    plot(figure, {
        description: 'The best time so far against the time elapsed',
        datasets: [line, ...datasets],
        x: linearAxis('elapsed', seconds => seconds ? sayTime(seconds) : '0'),
        y
    });
    const near = records.find(each => each.score <= 1.05 * last.score);
    return `A dot is a candidate. The best came after ${sayTime(last.elapsed)} of ${sayTime(end)}${
        near === last ? '' : `, and one within 5% of it after ${sayTime(near.elapsed)}`}.`;
}

const resourceView = (metric, title, say, sayWithUnit) => (figure, tuned) => {
    const known = tuned.timed.filter(each => typeof each[metric] === 'number');
    if (!known.length) return;
    if (known.every(each => each[metric] === known[0][metric]))
        return `Every candidate has ${sayWithUnit(known[0][metric])}.`;
    const {datasets, y} = scatterOf(tuned, known, each => each[metric], sayWithUnit);
    plot(figure, {description: `Time against ${metric}`, datasets, x: linearAxis(title, say), y});
    return known.includes(tuned.best) ?
        `The best, ringed, has ${sayWithUnit(tuned.best[metric])}.` :
        '';
};

function drawReasons(figure, {reasons}) {
    if (!reasons) return;
    figure.querySelector('.plot').append(reasons);
    return 'Reasons that differ only in their figures share a row, which gives one of them in full.';
}

const sayPercent = share => `${sayNumber(100 * share)}%`;

const INSIGHT_VIEWS = {
    weights: drawWeights,
    progress: drawProgress,
    values: drawValues,
    pairs: drawPairs,
    registers: resourceView(
        'registers', 'registers for each thread', String, count => `${count} registers`),
    occupancy: resourceView(
        'occupancy', 'occupancy', sayPercent, share => `an occupancy of ${sayPercent(share)}`),
    spills: resourceView(
        'spills', 'bytes spilled', String,
        bytes => bytes ? `${sayCount(bytes)} bytes of spills` : 'no spills'),
    reasons: drawReasons
};
