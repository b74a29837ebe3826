'use strict';
/* Differential flame graphs. Callers lie above their callees, so that a page is read from the top. */
{
  const ROW_PIXELS = 19;
  const NARROWEST = 0.0005;
  const GREY = [226, 226, 226], RED = [255, 104, 88], BLUE = [96, 156, 255];
  const HELP = 'Red rose, blue fell, and bold is your code. Click or Enter zooms, Escape returns, arrows move, / searches.';

  /* What a frame's own code adds to its width. */
  const WIDTHS = {
    'cost': ([before, after]) => Math.max(before, after),
    'change': ([before, after]) => Math.abs(after - before),
    'old cost': ([before]) => before,
    'new cost': ([, after]) => after,
  };

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };

  const changeText = ([before, after]) => {
    const percent = (100 * (after - before) / before).toFixed(1);
    const change = before === after ? 'no change' : !before ? 'new' : `${after > before ? '+' : ''}${percent}%`;
    return `${before.toLocaleString('en')} \u2192 ${after.toLocaleString('en')} (${change})`;
  };

  const colour = ([before, after]) => {
    const strength = Math.sqrt(Math.abs(after - before) / Math.max(before, after, 1));
    const full = after > before ? RED : BLUE;
    return `rgb(${GREY.map((grey, i) => Math.round(grey + strength * (full[i] - grey)))})`;
  };

  /* Each caller comes before its callees. */
  const readFrames = saved => {
    const stack = [];
    const frames = saved.map(([depth, name, before, after, own]) => {
      const frame = {depth, name, own, self: [before, after], total: [before, after], parent: stack[depth - 1], children: []};
      frame.parent?.children.push(frame);
      return stack[depth] = frame;
    });
    for (const {parent, total} of frames.slice(1).reverse())
      parent.total = parent.total.map((cost, side) => cost + total[side]);
    return frames;
  };

  const ancestors = frame => frame.parent ? [frame.parent, ...ancestors(frame.parent)] : [];

  class FlameGraph {
    constructor(figure) {
      this.metric = figure.dataset.metric;
      this.frames = readFrames(JSON.parse(figure.dataset.frames));
      this.root = this.zoomed = this.current = this.frames[0];
      this.found = [];

      this.search = element('input', {type: 'search', placeholder: 'Function', oninput: () => this.find()});
      this.search.addEventListener('keydown', event => event.key === 'Enter' && this.visitNextFound(event));
      this.width = element('select', {onchange: () => this.draw()}, ...Object.keys(WIDTHS).map(name => new Option(name)));
      this.libraries = element('input', {type: 'checkbox', onchange: () => this.draw()});
      this.libraries.disabled = !this.frames.some(frame => frame.own);
      this.libraries.checked = this.libraries.disabled;
      this.matches = element('output');
      this.reading = element('p', {className: 'reading'});
      this.tree = element('div', {onkeydown: event => this.press(event), onmouseleave: () => this.describe(this.current)});
      this.tree.setAttribute('role', 'tree');
      this.tree.setAttribute('aria-label', `Flame graph of ${this.metric}`);
      this.frames.forEach(frame => this.addBox(frame));

      figure.replaceChildren(
          element('div', {className: 'controls'}, element('b', {}, `Flame graph of ${this.metric}`),
                  element('label', {}, 'Width by ', this.width),
                  element('label', {}, this.libraries, ' Libraries that call your code'),
                  element('label', {}, 'Search ', this.search), this.matches),
          this.reading, element('div', {className: 'window'}, this.tree), element('p', {}, HELP));
      this.draw();
      this.describe(this.root);
    }

    addBox(frame) {
      frame.box = element('div', {
        tabIndex: frame === this.root ? 0 : -1,
        onclick: () => this.zoom(frame),
        onmouseenter: () => this.describe(frame),
        onfocus: () => this.select(frame),
      }, frame.name);
      frame.box.setAttribute('role', 'treeitem');
      frame.box.setAttribute('aria-level', frame.depth + 1);
      frame.box.setAttribute('aria-label', `${frame.name}: ${changeText(frame.total)}`);
      frame.box.classList.toggle('own', !!frame.own);
      frame.box.style.background = colour(frame.total);
      this.tree.append(frame.box);
    }

    measure() {
      for (const frame of [...this.frames].reverse()) {
        frame.size = frame.children.reduce((sum, child) => sum + child.size, WIDTHS[this.width.value](frame.self));
        frame.leadsToOwn = frame.children.some(child => child.own || child.leadsToOwn);
      }
    }

    /* The libraries that only lead to the user's code, such as an interpreter, would push it out of sight. */
    isSkipped(frame) {
      return !this.libraries.checked && frame.parent && !frame.own && frame.leadsToOwn && !this.found.includes(frame);
    }

    place(frame, row, start, span) {
      this.rows[row] ??= [];
      this.rows[row].push(frame);
      frame.row = row;
      frame.box.hidden = false;
      Object.assign(frame.box.style, {top: `${row * ROW_PIXELS}px`, left: `${100 * start}%`, width: `${100 * span}%`});
    }

    placeCallees(frame, row, start) {
      for (const child of frame.children) {
        const span = child.size / this.zoomed.size;
        if (span >= NARROWEST) {
          const skipped = this.isSkipped(child);
          if (!skipped)
            this.place(child, row, start, span);
          this.placeCallees(child, skipped ? row : row + 1, start);
        }
        start += span;
      }
    }

    draw() {
      this.measure();
      this.rows = [];
      const outer = ancestors(this.zoomed).filter(frame => !this.isSkipped(frame)).reverse();
      for (const frame of this.frames) {
        frame.box.hidden = true;
        frame.box.classList.toggle('outer', outer.includes(frame));
      }
      [...outer, this.zoomed].forEach((frame, row) => this.place(frame, row, 0, 1));
      this.placeCallees(this.zoomed, outer.length + 1, 0);
      this.tree.style.height = `${this.rows.length * ROW_PIXELS}px`;
      if (this.current.box.hidden)
        this.select(this.zoomed);
    }

    describe(frame) {
      this.reading.replaceChildren(element('b', {}, frame.name),
                                   ` ${changeText(frame.total)}; in itself ${changeText(frame.self)}`);
    }

    select(frame) {
      this.current.box.tabIndex = -1;
      this.current = frame;
      frame.box.tabIndex = 0;
      this.describe(frame);
    }

    zoom(frame) {
      this.zoomed = frame;
      this.draw();
      frame.box.focus();
    }

    press(event) {
      const frame = this.current, row = this.rows[frame.row];
      const above = other => ancestors(other).find(caller => !caller.box.hidden);
      const below = () => this.rows[frame.row + 1]?.filter(other => above(other) === frame).sort((a, b) => b.size - a.size);
      const action = {
        'ArrowUp': () => above(frame)?.box.focus(),
        'ArrowDown': () => below()?.[0]?.box.focus(),
        'ArrowLeft': () => row[row.indexOf(frame) - 1]?.box.focus(),
        'ArrowRight': () => row[row.indexOf(frame) + 1]?.box.focus(),
        'Enter': () => this.zoom(frame),
        ' ': () => this.zoom(frame),
        'Escape': () => this.zoom(this.root),
        '/': () => this.search.select(),
      }[event.key];
      if (action && !event.altKey && !event.ctrlKey && !event.metaKey) {
        event.preventDefault();
        action();
      }
    }

    find() {
      const wanted = this.search.value.toLowerCase();
      const found = new Set(this.frames.filter(frame => wanted && frame.name.toLowerCase().includes(wanted)));
      for (const frame of this.frames)
        frame.box.classList.toggle('found', found.has(frame));
      this.found = [...found].sort((a, b) => b.size - a.size);
      this.visited = -1;
      /* A match under another is already in that one's cost. */
      const outermost = this.found.filter(frame => !ancestors(frame).some(caller => found.has(caller)));
      const total = [0, 1].map(side => outermost.reduce((sum, frame) => sum + frame.total[side], 0));
      this.matches.value = !wanted ? '' : found.size ? `${found.size} found: ${changeText(total)}` : 'None found';
      this.draw();
    }

    visitNextFound(event) {
      event.preventDefault();
      if (this.found.length)
        this.zoom(this.found[++this.visited % this.found.length]);
    }
  }

  for (const figure of document.querySelectorAll('figure.flame'))
    new FlameGraph(figure);
}
