// An operation's cases, as chart_data.c writes them, and the lines and planes that run through
// them.

function readCases(json) {
    const {ceilings, variants: described, cases: packed} = JSON.parse(json);
    const variants = described.map(([name, kind, classes]) => ({name, kind, classes}));
    const readRow =
        ([index, params, score, low, high, error, tolerance, onDevice, onHost, passes, samples]) =>
            ({
                variant: variants[index],
                params,
                score,
                low,
                high,
                error,
                tolerance,
                onDevice,
                onHost,
                passes,
                samples,
                name: variants[index].name + (params && ':') + params,
            });
    const cases = packed.map(([label, key, axes, flops, bytes, hasWinner, packedRows], index) => {
        const rows = packedRows.map(readRow);
        return {index, label, key, axes, flops, bytes, rows, winner: hasWinner ? rows[0] : null};
    });

    // The axes that vary, each with its values in order.
    const seen = new Map();
    for (const item of cases)
        for (const [axis, value] of Object.entries(item.axes))
            seen.set(axis, (seen.get(axis) ?? new Set()).add(value));
    const axes = new Map([...seen]
                             .filter(([, values]) => values.size > 1)
                             .map(([axis, values]) => [axis, inOrder(values)]));
    return {ceilings, variants, cases, axes};
}

function inOrder(values) {
    return [...values].sort((a, b) => isNaN(a) - isNaN(b) || a - b || a.localeCompare(b));
}

// Each variant's best candidate, fastest first.
function leadersOf(item) {
    const seen = new Set();
    return item.rows.filter(
        row => row.score !== null && !seen.has(row.variant) && seen.add(row.variant));
}

// A key leaves out axes at their defaults, so it ignores one that only follows another.
function keyWithout(item, axes) {
    return item.key.split(' ').filter(word => !axes.includes(word.split('=')[0])).join(' ');
}

// The cases that differ from `item` in those axes alone.
function casesThrough(op, item, axes) {
    const key = keyWithout(item, axes);
    return op.cases.filter(
        other => keyWithout(other, axes) === key && axes.every(axis => axis in other.axes));
}

// The axes along which `item` has neighbours, numbers before choices, and the longest first.
function axesThrough(op, item) {
    return [...op.axes.keys()]
        .map(
            axis =>
                ({axis, count: casesThrough(op, item, [axis]).length, isSize: item.axes[axis] > 0}))
        .filter(line => line.count > 1)
        .sort((a, b) => b.isSize - a.isSize || b.count - a.count);
}

// The case that shows most: on the longest line, the largest of those where most variants raced.
function firstCase(op) {
    const lengths = new Map();
    const lineOf = (item, axis) => `${axis} ${keyWithout(item, [axis])}`;
    for (const item of op.cases)
        for (const axis of op.axes.keys())
            lengths.set(lineOf(item, axis), (lengths.get(lineOf(item, axis)) ?? 0) + 1);
    const lengthOf = item =>
        Math.max(0, ...[...op.axes.keys()].map(axis => lengths.get(lineOf(item, axis)))) *
        !!item.winner;
    const beats = (a, b) =>
        (a.length - b.length || a.raced - b.raced || a.item.flops - b.item.flops) > 0;
    return op.cases.map(item => ({item, length: lengthOf(item), raced: leadersOf(item).length}))
        .reduce((best, next) => beats(next, best) ? next : best)
        .item;
}

// The case with this value that is most like `item` otherwise.
function nearestCase(op, item, axis, value) {
    const gap = (a, b) => a === b ? 0 : a > 0 && b > 0 ? 1 + Math.abs(Math.log(a / b)) / 100 : 2;
    const distance = other => [...op.axes.keys()].reduce(
        (sum, name) => sum + gap(item.axes[name], other.axes[name]), 0);
    return op.cases.filter(other => other.axes[axis] === value)
        .reduce((a, b) => distance(b) < distance(a) ? b : a);
}

// Where the winner changes along a line: the size at which the two variants' times cross.
// If one of them lacks a time, nothing crosses, and it is the new winner's first size.
function crossoversOf(line, axis) {
    const timeOf = (item, variant) => item.rows.find(row => row.variant === variant)?.score;
    const decided = line.filter(item => item.winner);
    return decided.slice(1).flatMap((right, i) => {
        const left = decided[i], from = left.winner.variant, to = right.winner.variant;
        if (from === to) return [];
        const before = Math.log(timeOf(left, to) / left.winner.score),
              after = Math.log(timeOf(right, from) / right.winner.score);
        if (!isFinite(before + after)) return [{from, to, size: Number(right.axes[axis])}];
        const share = before > 0 && after > 0 ? before / (before + after) : 0.5;
        return [{from, to, size: left.axes[axis] * (right.axes[axis] / left.axes[axis]) ** share}];
    });
}
