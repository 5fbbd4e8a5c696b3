// Paints the views that lab/drawing.py describes, and reports strokes, picks and stretches on them.
"use strict";
window.poise = (() => {
  const INDENT = 44, FONT = "11px system-ui, sans-serif";
  const shown = new WeakMap();
  const scratch = document.createElement("canvas");

  function short(value) {
    const size = Math.abs(value);
    if (size && size < 1e-3) return value.toExponential(0);
    const [unit, suffix] = size >= 1e6 ? [1e6, "M"] : size >= 1e3 ? [1e3, "k"] : [1, ""];
    return Number((value / unit).toPrecision(9)) + suffix;
  }

  // The limits and ticks of an axis, in decades if it is logarithmic.
  function axis(values, log, count, whole) {
    let low = Math.min(...values), high = Math.max(...values);
    if (log) [low, high] = [Math.log10(low), Math.log10(high)];
    if (!(high > low)) [low, high] = isFinite(low) ? [low, low + 1] : [0, 1];
    const rough = (high - low) / Math.max(1, count), power = 10 ** Math.floor(Math.log10(rough));
    const round = power * [1, 2, 5, 10].find((k) => k * power >= rough);
    const step = log ? Math.ceil(rough) : whole ? Math.max(1, round) : round;
    const ticks = [];
    for (let k = Math.ceil(low / step - 1e-9); k * step <= high + 1e-9; k++) {
      ticks.push(log ? 10 ** (k * step) : k * step);
    }
    return { ticks, share: (value) => ((log ? Math.log10(value) : value) - low) / (high - low) };
  }

  function plot(pen, width, height, spec) {
    const ys = spec.lines.flatMap((line) => line.y);
    if (!spec.log && !spec.free) ys.push(0, 1.08 * Math.max(0, ...ys), 1.2 * (spec.rule ?? 0), spec.top ?? 0);
    const up = axis(ys, spec.log, spec.log ? 7 : 4, spec.whole && !spec.free);
    const widest = (ticks) => Math.max(0, ...ticks.map((tick) => pen.measureText(short(tick)).width));
    const left = Math.max(INDENT, widest(up.ticks) + 7), right = width - 12, floor = height - 30;
    const xs = spec.span ?? spec.lines.flatMap((line) => line.x), logx = spec.log || spec.logx;
    let across = axis(xs, logx, (right - left) / (logx ? 35 : 55), spec.whole);
    if (!logx) across = axis(xs, logx, (right - left) / Math.max(55, widest(across.ticks) + 25), spec.whole);
    const top = spec.lines.some((line) => line.label) && !spec.log ? 18 : 8;
    const x = (value) => left + across.share(value) * (right - left);
    const y = (value) => floor - up.share(value) * (floor - top);
    pen.textAlign = "right";
    for (const tick of up.ticks) {
      pen.fillStyle = "#eceff2";
      pen.fillRect(left, Math.round(y(tick)), right - left, 1);
      pen.fillStyle = "#666";
      pen.fillText(short(tick), left - 5, y(tick) + 4);
    }
    pen.textAlign = "center";
    for (const tick of across.ticks) {
      pen.fillText(short(tick), Math.min(x(tick), width - widest([tick]) / 2), floor + 14);
    }
    pen.fillText(spec.xlabel, (left + right) / 2, height - 3);
    if (spec.rule != null && y(spec.rule) >= top - 1 && y(spec.rule) <= floor) {
      for (let at = left; at < right; at += 8) pen.fillRect(at, Math.round(y(spec.rule)), 4, 1);
    }
    const taken = [[], [], [], []]; // rows of labels; the latest marks get theirs first
    pen.textAlign = "left";
    pen.fillStyle = "#8a5a9e";
    for (const [place, label] of (spec.marks ?? []).toReversed()) {
      if (!(x(place) >= left && x(place) <= right + 5)) continue;
      for (let at = top; at < floor; at += 7) pen.fillRect(Math.round(x(place)), at, 1, 2);
      const wide = pen.measureText(`◂ ${label}`).width, fits = x(place) + wide <= right;
      const at = fits ? x(place) + 1 : x(place) - wide - 1;
      const row = taken.findIndex((own) => own.every(([from, to]) => at > to || at + wide < from));
      if (row < 0 || at < left) continue;
      taken[row].push([at - 3, at + wide + 3]);
      pen.fillText(fits ? `◂ ${label}` : `${label} ▸`, at, floor - 4 - 12 * row);
    }
    pen.textAlign = spec.log ? "left" : "right";
    spec.lines.forEach((line, index) => {
      pen.fillStyle = pen.strokeStyle = line.colour;
      pen.lineWidth = line.x.length > 100 ? 1 : 1.6;
      pen.beginPath();
      line.x.forEach((value, k) => {
        if (line.dots) pen.fillRect(x(value) - 2, y(line.y[k]) - 2, 4, 4);
        else pen.lineTo(x(value), y(line.y[k]));
      });
      pen.stroke();
      if (spec.log) pen.fillText(line.label, left + 6, floor - 7 - 14 * index);
      else pen.fillText(line.label, right - 80 * spec.lines.slice(index + 1).filter((later) => later.label).length, 10);
    });
  }

  function box(spec, width, height) {
    if (spec.indent) return [INDENT, 0, width - INDENT - 12, height];
    if (!spec.square) return [0, 0, width, height];
    const side = Math.min(width / spec.width, height / spec.height);
    return [0, 0, side * spec.width, side * spec.height];
  }

  function cells(pen, width, height, spec, canvas) {
    const image = new ImageData(spec.width, spec.height), pixels = new Uint32Array(image.data.buffer);
    pixels.fill(0xffffffff);
    for (const layer of spec.layers) {
      const bytes = atob(layer.bits), [r, g, b] = layer.colour.match(/\w\w/g).map((h) => parseInt(h, 16));
      for (let at = 0; at < bytes.length; at++) {
        for (let byte = bytes.charCodeAt(at), bit = 7; byte; byte >>= 1, bit--) {
          if (byte & 1) pixels[8 * at + bit] = 0xff000000 | (b << 16) | (g << 8) | r;
        }
      }
    }
    [scratch.width, scratch.height] = [spec.width, spec.height];
    scratch.getContext("2d").putImageData(image, 0, 0);
    const [left, top, wide, high] = box(spec, width, height);
    pen.imageSmoothingEnabled = high < spec.height || wide < spec.width;
    pen.drawImage(scratch, left, top, wide, high);
    const across = wide / spec.width, down = high / spec.height;
    if (spec.grid && across > 5) {
      pen.fillStyle = "#dde2e6";
      for (let k = 0; k <= spec.width; k++) pen.fillRect(Math.round(Math.min(k * across, wide - 1)), 0, 1, high);
      for (let k = 0; k <= spec.height; k++) pen.fillRect(0, Math.round(Math.min(k * down, high - 1)), wide, 1);
    }
    const ring = spec.ring ?? (document.activeElement === canvas && canvas.cursor);
    if (ring) {
      pen.strokeStyle = spec.ring ? "#222" : "#e69f00";
      pen.lineWidth = spec.ring ? 2 : 3;
      pen.strokeRect(ring[1] * across + 1, ring[0] * down + 1, across - 2, down - 2);
    }
  }

  function paint(view, spec) {
    if (view.tagName !== "CANVAS") return void (view.textContent = spec);
    shown.set(view, spec);
    const width = view.clientWidth, height = view.clientHeight, scale = window.devicePixelRatio;
    const size = [Math.round(width * scale), Math.round(height * scale)];
    if (view.width !== size[0] || view.height !== size[1]) [view.width, view.height] = size;
    const pen = view.getContext("2d", { alpha: false });
    pen.setTransform(scale, 0, 0, scale, 0, 0);
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, width, height);
    pen.font = FONT;
    pen.fillStyle = "#666";
    pen.textAlign = "center";
    if (typeof spec === "string") pen.fillText(spec, width / 2, height / 2);
    else ({ plot, cells })[spec.type](pen, width, height, spec, view);
  }

  function cellAt(canvas, event) {
    const spec = shown.get(canvas), place = canvas.getBoundingClientRect();
    const [, , wide, high] = box(spec, place.width, place.height);
    return [
      Math.floor(((event.clientY - place.top) / high) * spec.height),
      Math.floor(((event.clientX - place.left) / wide) * spec.width),
    ];
  }

  const report = (...event) => emitEvent("canvas", ...event);
  const isInside = (spec, [row, column]) => row < spec.height && column < spec.width;

  // Where the pointer is along a canvas's span, from 0 to 1.
  function shareAt(canvas, event) {
    const place = canvas.getBoundingClientRect();
    return Math.max(0, Math.min(1, (event.clientX - place.left - INDENT) / (place.width - INDENT - 12)));
  }

  let stroke = null, stretch = null;
  addEventListener("pointerdown", (event) => {
    const canvas = event.target, spec = shown.get(canvas);
    if (!spec?.type) return;
    if (canvas.matches("[data-range]") && !event.button) stretch = { canvas, from: shareAt(canvas, event) };
    if (!canvas.matches("[data-paint]") || !isInside(spec, cellAt(canvas, event))) return;
    stroke = { canvas, cell: cellAt(canvas, event) };
    canvas.cursor = null;
    report("paint", true, event.shiftKey || event.button === 2, ...stroke.cell);
  });
  addEventListener("pointermove", (event) => {
    if (stretch) {
      const { canvas, from } = stretch, pen = canvas.getContext("2d"), wide = canvas.clientWidth - INDENT - 12;
      paint(canvas, shown.get(canvas));
      pen.fillStyle = "#e69f0044";
      pen.fillRect(INDENT + from * wide, 0, (shareAt(canvas, event) - from) * wide, canvas.clientHeight);
    }
    const cell = stroke && cellAt(stroke.canvas, event);
    if (!cell || String(cell) === String(stroke.cell)) return;
    stroke.cell = cell;
    report("paint", false, false, ...cell);
  });
  for (const end of ["pointerup", "pointercancel"]) {
    addEventListener(end, (event) => {
      if (stretch) {
        const { canvas, from } = stretch, to = shareAt(canvas, event), [start, stop] = shown.get(canvas).span;
        const digits = Math.max(0, 3 - Math.floor(Math.log10(stop - start)));
        const times = [from, to].sort((a, b) => a - b).map((share) => +(start + share * (stop - start)).toFixed(digits));
        paint(canvas, shown.get(canvas));
        if (end === "pointerup" && Math.abs(to - from) > 0.01) report("range", ...times);
      }
      stroke = stretch = null;
    });
  }
  // A click, unlike a press, comes from neither a swipe nor the right button.
  let pressed = null;
  addEventListener("pointerdown", (event) => (pressed = [event.clientX, event.clientY]));
  addEventListener("click", (event) => {
    const canvas = event.target, spec = shown.get(canvas);
    if (!spec || !canvas.matches("[data-pick]")) return;
    const isStill = Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) < 10;
    if (isStill && isInside(spec, cellAt(canvas, event))) report("pick", ...cellAt(canvas, event));
  });
  addEventListener("contextmenu", (event) => event.target.matches("[data-paint]") && event.preventDefault());
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault(); // the browser would leave the page for the file
    if (poise.dropInto) getElement(poise.dropInto).$refs.qRef.addFiles(event.dataTransfer.files);
  });
  addEventListener("keydown", (event) => {
    const canvas = event.target, spec = shown.get(canvas);
    const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], " ": [0, 0] };
    if (!spec || !(event.key in moves)) return;
    event.preventDefault();
    canvas.cursor = [spec.height, spec.width].map((limit, k) =>
      Math.max(0, Math.min(limit - 1, (canvas.cursor?.[k] ?? 0) + moves[event.key][k])));
    if (event.key === " ") report("paint", true, false, ...canvas.cursor);
    paint(canvas, spec);
  });
  addEventListener("resize", () => {
    for (const view of document.querySelectorAll("canvas")) if (shown.has(view)) paint(view, shown.get(view));
  });

  return {
    frames: 0,
    // Notes this tab's name for this page, and returns the one that it had at its last visit.
    visit(tab) {
      const former = sessionStorage.getItem(`poise ${location.pathname}`);
      sessionStorage.setItem(`poise ${location.pathname}`, tab);
      return former;
    },
    shown: (name) => shown.get(document.querySelector(`[data-view=${name}]`)),
    async draw(views) {
      await new Promise(requestAnimationFrame); // by then, new widgets have their canvases
      for (const [name, spec] of Object.entries(views)) {
        const view = document.querySelector(`[data-view=${name}]`);
        if (view) paint(view, spec);
      }
      return ++this.frames;
    },
  };
})();
