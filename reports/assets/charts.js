// Draws time against size. The data is read from the page's tables, which work without this script.
"use strict";

// Okabe and Ito's palette with a grey and a brown, which colour-blind readers can tell apart.
// Markers differ too.
const COLOURS = [ "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8a8a8a" ];
const MARKERS = [ "circle", "rect", "triangle", "rectRot" ];
const DASHES = {
    naive : [ 2, 3 ],
    vendor : [],
    custom : [],
    cpu : [ 7, 4 ]
};
const MOST_CHARTS = 12;

function sayTime(seconds) {
    const [scale, unit] = seconds >= 1      ? [ 1, "s" ]
                          : seconds >= 1e-3 ? [ 1e3, "ms" ]
                                            : [ 1e6, "µs" ];
    return `${Number((seconds * scale).toPrecision(3))} ${unit}`;
}

// A case's axes, and each variant's best time in it.
function readCase(element) {
    const axes = new Map([...element.querySelectorAll("[data-axis]") ].map(
        span => [span.dataset.axis, span.dataset.value]));
    const times = new Map();
    for (const {dataset} of element.querySelectorAll("[data-variant]")) {
        if (dataset.score && !times.has(dataset.variant))
            times.set(dataset.variant, {kind : dataset.kind, seconds : Number(dataset.score)});
    }
    return {axes, times};
}

// The sets of cases that differ in one numeric axis alone, longest first. A set whose cases all lie
// on longer ones is left out.
function findSeries(cases) {
    const series = new Map();
    for (const item of cases) {
        for (const [axis, value] of item.axes) {
            if (!(Number(value) > 0)) continue;
            const others =
                [...item.axes ].filter(([ name ]) => name !== axis).map(pair => pair.join("="));
            const key = JSON.stringify([ axis, others ]);
            if (!series.has(key)) series.set(key, {axis, others, cases : []});
            series.get(key).cases.push(item);
        }
    }
    const drawn = new Set();
    const addsSomething = set => {
        const fresh = set.cases.some(item => !drawn.has(item));
        set.cases.forEach(item => drawn.add(item));
        return fresh;
    };
    return [...series.values() ]
        .filter(set => set.cases.length > 1)
        .sort((a, b) => b.cases.length - a.cases.length)
        .filter(addsSomething);
}

function linesOf(series, variants) {
    const size = item => Number(item.axes.get(series.axis));
    const cases = [...series.cases ].sort((a, b) => size(a) - size(b));
    return variants.flatMap((variant, index) => {
        const present = cases.filter(item => item.times.has(variant));
        if (!present.length) return [];
        const {kind} = present[0].times.get(variant);
        const colour = COLOURS[index % COLOURS.length];
        return [ {
            label : variant,
            data : present.map(item => ({x : size(item), y : item.times.get(variant).seconds})),
            borderColor : colour,
            backgroundColor : colour,
            borderDash : DASHES[kind],
            borderWidth : kind === "custom" ? 3 : 1.5,
            pointStyle : MARKERS[index % MARKERS.length],
            pointRadius : 4,
        } ];
    });
}

function draw(parent, series, variants) {
    const figure = parent.appendChild(document.createElement("figure"));
    const caption = figure.appendChild(document.createElement("figcaption"));
    const canvas = figure.appendChild(document.createElement("div"))
                       .appendChild(document.createElement("canvas"));
    caption.textContent = series.others.join(" ");
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", `Time against ${series.axis}`);
    const sizes =
        series.cases.map(item => Number(item.axes.get(series.axis))).sort((a, b) => a - b);
    const isDecade = tick =>
        Math.abs(Math.log10(tick.value) - Math.round(Math.log10(tick.value))) < 1e-9;
    new Chart(canvas, {
        type : "line",
        data : {datasets : linesOf(series, variants)},
        options : {
            animation : false,
            maintainAspectRatio : false,
            interaction : {mode : "nearest", intersect : false},
            scales : {
                x : {
                    type : "logarithmic",
                    min : sizes[0],
                    max : sizes[sizes.length - 1],
                    title : {display : true, text : series.axis},
                    afterBuildTicks : scale => scale.ticks = sizes.map(value => ({value})),
                    ticks : {callback : String},
                },
                y : {
                    type : "logarithmic",
                    afterBuildTicks : scale => scale.ticks = scale.ticks.filter(isDecade).length > 1
                                                                 ? scale.ticks.filter(isDecade)
                                                                 : scale.ticks,
                    ticks : {callback : sayTime},
                },
            },
            plugins : {
                legend : {position : "bottom", labels : {usePointStyle : true, boxWidth : 8}},
                tooltip : {
                    callbacks : {
                        title : ([ point ]) => `${series.axis}=${point.parsed.x}`,
                        label : point => `${point.dataset.label}: ${sayTime(point.parsed.y)}`,
                    }
                },
            },
        },
    });
}

const pageStyle = getComputedStyle(document.documentElement);
Chart.defaults.color = pageStyle.getPropertyValue("--faint");
Chart.defaults.borderColor = pageStyle.getPropertyValue("--rule");
for (const section of document.querySelectorAll(".operation")) {
    const cases = [...section.querySelectorAll(".case") ].map(readCase);
    const variants = [...new Set(cases.flatMap(item => [...item.times.keys()])) ].sort();
    for (const series of findSeries(cases.filter(item => item.times.size)).slice(0, MOST_CHARTS))
        draw(section.querySelector(".charts"), series, variants);
}
