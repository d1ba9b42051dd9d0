// Chart.js, in the page's colours, with intervals and labelled rules.

const MARKERS = ['circle', 'rect', 'triangle', 'rectRot'];

const pageColour = name =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// A dataset's look, from the classes that style.css knows the variant by.
function lookOf(variant) {
    const [colour, marker] = variant.classes.split(' ');
    return {
        label: variant.name,
        borderColor: pageColour(colour),
        backgroundColor: pageColour(colour),
        pointStyle: MARKERS[marker.slice(1)],
        pointRadius: marker === 'm0' ? 3.5 : 4.5,
        pointHoverRadius: 6,
        borderWidth: 1,
    };
}

function stroke(context, colour, dash, x0, y0, x1, y1) {
    context.strokeStyle = colour;
    context.setLineDash(dash);
    context.beginPath();
    context.moveTo(x0, y0);
    context.lineTo(x1, y1);
    context.stroke();
}

// On a patch of paper, so that no line runs through it.
function label(context, text, left, baseline) {
    context.fillStyle = pageColour('paper');
    context.fillRect(left - 1, baseline - 11, context.measureText(text).width + 2, 14);
    context.fillStyle = pageColour('faint');
    context.fillText(text, left, baseline);
}

// Draws each point's `low` to `high`, and each of `rules`: {x or y, text}.
const decorations = rules => ({
    beforeDatasetsDraw({ctx: context, chartArea: area, scales: {x, y}, data}) {
        context.save();
        context.font = `12px ${Chart.defaults.font.family}`;
        for (const rule of rules.filter(rule => 'y' in rule)) {
            const at = y.getPixelForValue(rule.y);
            stroke(context, pageColour('faint'), [4, 4], area.left, at, area.right, at);
            label(context, rule.text, area.left + 6, at - 5);
        }
        const uprights =
            rules.filter(rule => 'x' in rule).map(rule => [x.getPixelForValue(rule.x), rule.text]);
        for (const [at] of uprights)
            stroke(context, pageColour('faint'), [4, 4], at, area.top, at, area.bottom);
        let labelledTo = -Infinity;
        for (const [at, text] of uprights.filter(([, text]) => text)) {
            const {width} = context.measureText(text),
                  left = at + 4 + width > area.right ? at - 8 - width : at + 4;
            if (left < labelledTo) continue;
            label(context, text, left, area.top + 12);
            labelledTo = left + width + 6;
        }
        for (const dataset of data.datasets) {
            for (const point of dataset.data.filter(point => point.low)) {
                const at = x.getPixelForValue(point.x),
                      ends = [point.low, point.high].map(value => y.getPixelForValue(value));
                stroke(context, dataset.borderColor, [], at, ends[0], at, ends[1]);
                for (const end of ends)
                    stroke(context, dataset.borderColor, [], at - 3, end, at + 3, end);
            }
        }
        context.restore();
    },
});

// Round values that cover the range, fewer as it widens.
function roundTicks(min, max) {
    const decades = Math.log10(max / min), ticks = [];
    const steps = decades > 2.2 ? [1] : decades > 0.8 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
    for (let power = Math.floor(Math.log10(min)); power <= Math.log10(max);
         power += Math.ceil(decades / 7))
        ticks.push(...steps.map(step => step * 10 ** power));
    return ticks.filter(tick => tick >= min && tick <= max);
}

// Of ascending values, those whose labels have room on a logarithmic axis. The larger of two stays.
function spacedTicks(values) {
    const least = (values.at(-1) / values[0]) ** (1 / 25), ticks = [];
    for (const value of [...values].reverse())
        if (!ticks.length || ticks[0] / value >= least) ticks.unshift(value);
    return ticks;
}

function logAxis(title, values, say, {margin = 1.5, ticks} = {}) {
    const min = values.reduce((a, b) => Math.min(a, b)) / margin,
          max = values.reduce((a, b) => Math.max(a, b)) * margin;
    return {
        type: 'logarithmic',
        min,
        max,
        title: {display: !!title, text: title},
        afterBuildTicks: scale => scale.ticks =
            (ticks ?? roundTicks(min, max)).map(value => ({value})),
        ticks: {callback: say, maxRotation: 0},
    };
}

// A row for each name, the first at the top.
function rowAxis(names) {
    return {
        type: 'linear',
        min: -0.6,
        max: names.length - 0.4,
        reverse: true,
        afterBuildTicks: scale => scale.ticks = names.map((_, value) => ({value})),
        ticks: {callback: value => names[value], autoSkip: false},
    };
}

function clearPlot(figure) {
    const area = figure.querySelector('.plot');
    if (area.querySelector('canvas')) Chart.getChart(area.querySelector('canvas')).destroy();
    area.replaceChildren();
}

// A point has `tip`, its tooltip's lines, and may have `link`, where a click on it goes.
function plot(figure, {datasets, x, y, rules = [], description}) {
    if (!window.Chart) {
        figure.querySelector('.plot').textContent =
            'There is no chart, since the gputune that made this report was built without Chart.js.';
        return;
    }
    const canvas = element('canvas', {role: 'img', 'aria-label': description});
    const pointOf = ([hit]) => hit && datasets[hit.datasetIndex].data[hit.index];
    figure.querySelector('.plot').append(canvas);
    Chart.defaults.color = pageColour('faint');
    Chart.defaults.borderColor = pageColour('rule');
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    Chart.defaults.scale.ticks.autoSkipPadding = 10;
    new Chart(canvas, {
        type: 'scatter',
        data: {datasets},
        plugins: [decorations(rules)],
        options: {
            animation: false,
            maintainAspectRatio: false,
            interaction: {mode: 'nearest', intersect: false},
            scales: {x, y},
            onClick: (_, hits) => pointOf(hits)?.link && (location.hash = pointOf(hits).link),
            plugins: {
                legend: {display: false},
                tooltip: {usePointStyle: true, callbacks: {label: ({raw}) => raw.tip}}
            },
        },
    });
}
