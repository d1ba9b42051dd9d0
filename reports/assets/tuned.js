// A variant's candidates, as insight_data.c writes them, and what they have in common.

const MOST_BINS = 32;

// A parameter's values, or where they are many, runs of neighbours.
function binsOf(values) {
    const width = Math.ceil(values.length / MOST_BINS), labels = [];
    for (let first = 0; first < values.length; first += width) {
        const last = Math.min(first + width, values.length) - 1;
        labels.push(first === last ? values[first] : `${values[first]} to ${values[last]}`);
    }
    return {labels, width};
}

// A candidate's score is null if it was tried and has none, and undefined if it was skipped.
function readTuned(json) {
    const [name, described, packed] = JSON.parse(json);
    const params = described.map(([name, ...values], index) => {
        const {labels, width} = binsOf(values);
        const binOf = candidate => Math.floor(candidate.choices[index] / width);
        return {name, values, labels, binOf};
    });
    const candidates = packed.map(
        ([choices, score, elapsed, registers, occupancy, spills]) =>
            ({choices, score, elapsed, registers, occupancy, spills}));
    const tried = candidates.filter(each => each.score !== undefined),
          timed = tried.filter(each => each.score);
    // The first is the one that won, though another race may have timed a faster.
    const [best] = timed;
    timed.sort((a, b) => a.score - b.score);
    const nameOf = ({choices}) =>
        params.map((param, i) => `${param.name}=${param.values[choices[i]]}`).join(' ');
    return {name, params, tried, timed, best, nameOf};
}

// A Map from each key to its items, in their order.
function groupedBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key).push(item);
    }
    return groups;
}

// Of candidates that are sorted by score.
function quantileOf(candidates, share) {
    const at = share * (candidates.length - 1), below = candidates[Math.floor(at)].score;
    return below + (at % 1) * (candidates[Math.ceil(at)].score - below);
}

// The candidates that were faster than all that came before them.
function recordsOf(candidates) {
    let best = Infinity;
    return [...candidates]
        .sort((a, b) => a.elapsed - b.elapsed)
        .filter(each => each.score < best && (best = each.score));
}

// Leaves out the points that an earlier one would hide, on a linear x and a logarithmic y.
function thinned(points) {
    const COLUMNS = 60, ROWS = 40;
    if (points.length <= MOST_POINTS) return points;
    const cellsOf = (values, count) => {
        const low = values.reduce((a, b) => Math.min(a, b)),
              high = values.reduce((a, b) => Math.max(a, b));
        return values.map(value => Math.round(count * (value - low) / (high - low || 1)));
    };
    const columns = cellsOf(points.map(point => point.x), COLUMNS),
          rows = cellsOf(points.map(point => Math.log(point.y)), ROWS), taken = new Set();
    return points.filter((_, i) => {
        const cell = columns[i] * (ROWS + 1) + rows[i];
        return !taken.has(cell) && taken.add(cell);
    });
}
