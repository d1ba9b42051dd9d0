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

// Draws each point's `low` to `high`, and each of `rules`: {x or y, text}.
const decorations = rules => ({
    beforeDatasetsDraw({ctx: context, chartArea: area, scales: {x, y}, data}) {
        context.save();
        context.font = `12px ${Chart.defaults.font.family}`;
        context.fillStyle = pageColour('faint');
        let labelledTo = -Infinity;
        for (const rule of rules) {
            const across = 'y' in rule,
                  at = across ? y.getPixelForValue(rule.y) : x.getPixelForValue(rule.x);
            stroke(
                context, pageColour('faint'), [4, 4],
                ...across ? [area.left, at, area.right, at] : [at, area.top, at, area.bottom]);
            if (across || at > labelledTo)
                context.fillText(
                    rule.text, across ? area.left + 6 : at + 4, across ? at - 5 : area.top + 12);
            if (at > labelledTo) labelledTo = at + 6 + context.measureText(rule.text).width;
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

// A point has `tip`, its tooltip's lines, and may have `link`, where a click on it goes.
function plot(figure, {datasets, x, y, rules = [], description}) {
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
