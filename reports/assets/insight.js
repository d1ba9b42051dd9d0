// The part of an operation's page that explains one variant's parameters in the chosen case.

// Gives a function that takes a case's `.tuned` elements out of its details, and shows one in
// `holder`. The reader's choices carry over to the next case.
function openInsight(holder, variants) {
    const pair = [];
    let chosenName;

    function clear() {
        for (const figure of holder.querySelectorAll('figure')) clearPlot(figure);
        holder.replaceChildren();
    }

    function draw(all) {
        const tuned = all.find(each => each.name === chosenName) ?? all[0];
        holder.className = `insight ${tuned.variant.classes}`;
        holder.append(document.getElementById('insight').content.cloneNode(true));
        holder.querySelector('.heading').prepend(tuned.heading);
        holder.querySelector('.heading').after(...tuned.paragraphs);
        if (all.length > 1)
            holder.querySelector('.options')
                .append(chooser('variant', all.map(each => each.name), tuned.name, name => {
                    chosenName = name;
                    clear();
                    draw(all);
                    holder.querySelector('select').focus();
                }));
        for (const figure of holder.querySelectorAll('figure')) {
            const note = INSIGHT_VIEWS[figure.dataset.insight](figure, tuned, pair);
            figure.querySelector('.note').textContent = note;
            if (note === undefined) figure.remove();
        }
    }

    function take(source) {
        source.remove();
        const tuned = readTuned(source.querySelector('script').textContent);
        return {
            ...tuned,
            variant: variants.find(variant => variant.name === tuned.name),
            heading: source.querySelector('h4'),
            paragraphs: [...source.querySelectorAll(':scope > p')],
            weights: source.querySelector('.weights'),
            reasons: source.querySelector('.reasons')
        };
    }

    return sources => {
        clear();
        if (sources.length) draw(sources.map(take));
    };
}
