// Making elements, and saying quantities.

// Strings among the children become text, never markup.
function element(tag, properties = {}, ...children) {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(properties)) {
        if (name.startsWith('on'))
            made.addEventListener(name.slice(2), value);
        else if (value !== undefined)
            made.setAttribute(name, value);
    }
    made.append(...children);
    return made;
}

function chooser(label, values, chosen, onChoice) {
    const select = element('select', {name: label, onchange: () => onChoice(select.value)});
    for (const value of values) select.append(new Option(value, value, false, value === chosen));
    return element('label', {}, label, ' ', select);
}

function sayNumber(value) {
    return String(Number(value.toPrecision(3)));
}

// `units` are [size, name], largest first.
function sayIn(units, value, say = sayNumber) {
    const [size, name] = units.find(unit => value >= 0.9995 * unit[0]) ?? units.at(-1);
    return `${say(value / size)} ${name}`.trim();
}

const SECONDS = [[1, 's'], [1e-3, 'ms'], [1e-6, 'µs']];
const sayTime = seconds => sayIn(SECONDS, seconds);

// With its trailing zeros, as in the tables.
const sayMeasured = seconds => sayIn(
    SECONDS, seconds,
    value => value.toFixed(
        value < 9.995     ? 2 :
            value < 99.95 ? 1 :
                            0));
const sayRate = flops => sayIn([[1e12, 'T'], [1e9, 'G'], [1e6, 'M'], [1, '']], flops);
const sayBytes = bytes =>
    sayIn([[2 ** 30, 'GiB'], [2 ** 20, 'MiB'], [2 ** 10, 'KiB'], [1, 'B']], bytes);
