// Pulls frames, one at a time: small ones while anything moves, and then ever finer ones.

const MAX_SIDE = 4096;
const MAX_PIXELS = 3840 * 2400;
/** What a moving frame may take beside the network's delay. */
const BUDGET_MILLISECONDS = 36;
const LEAST_PIXELS = 320 * 200;
/** The least and the most time without a move before a still frame. A slow one would hold up the next move. */
const REST_MILLISECONDS = [140, 900];

class Frames {
  camera = null;
  /** How often the server has placed the camera. */
  placing = null;
  /** The scene's revision with all changes that this page has sent. */
  changed = -1;

  #changes = new Map();
  /** The scene's revision in the last frame, and the latest that the server has told of. */
  #drawn = -1;
  #known = -1;
  #tasks = 0;
  #isSending = false;
  #isPulling = false;
  #isStale = false;
  #movedAt = -Infinity;
  #askedAt = -Infinity;
  #movingPixels = 960 * 600;
  #stillMilliseconds = 0;
  #delays = [];

  /** `onSent` is called when the server has taken some changes. */
  constructor(canvas, onSent) {
    [this.canvas, this.onSent] = [canvas, onSent];
    this.context = canvas.getContext("2d", { alpha: false });
    new ResizeObserver(() => this.redraw({ isMoving: true })).observe(canvas);
  }

  /** The size in the screen's own pixels, reduced to about so many. */
  size(pixels = MAX_PIXELS) {
    const { width, height } = this.canvas.getBoundingClientRect();
    const scale = Math.min(devicePixelRatio, Math.sqrt(pixels / (width * height)), MAX_SIDE / Math.max(width, height));
    return [width, height].map((side) => Math.max(1, Math.round(side * scale)));
  }

  /** What most calls need to know. */
  view(pixels) {
    const size = this.size(pixels);
    return { camera: this.camera, placing: this.placing, size, scale: size[0] / this.canvas.clientWidth };
  }

  get hasUnsentChanges() {
    return this.#isSending || this.#changes.size > 0;
  }

  /** Changes the style of an object, or with no id the scene's. Of many changes between two frames the last counts. */
  change(id, style) {
    this.#changes.set(id, { ...this.#changes.get(id), ...style });
    this.redraw({ isMoving: true });
  }

  redraw({ isMoving }) {
    this.#isStale = true;
    if (isMoving) this.#movedAt = performance.now();
    if (this.camera && !this.#isPulling) this.whileBusy(() => this.#pull());
  }

  /** Draws a revision that the server has told of, unless that is done. */
  catchUp(revision, isForced) {
    this.#known = revision;
    if (isForced || (!this.#isPulling && revision > this.#drawn)) this.redraw({ isMoving: false });
  }

  async whileBusy(work) {
    this.canvas.ariaBusy = ++this.#tasks > 0;
    await work().catch(report);
    this.canvas.ariaBusy = --this.#tasks > 0;
  }

  async #pull() {
    this.#isPulling = true;
    try {
      for (let pass = 0, isFinal = false; this.#isStale || !isFinal; ) {
        const isMoving = performance.now() - this.#movedAt < clamp(this.#stillMilliseconds, ...REST_MILLISECONDS);
        if (isMoving && !this.#isStale) {
          await pause(8);
          continue;
        }
        // A move that came during a slow frame is still shown quickly first.
        const isCoarse = this.#isStale && this.#movedAt > this.#askedAt;
        if (this.#isStale) pass = 0;
        [this.#isStale, this.#askedAt] = [false, performance.now()];
        await this.#sendChanges();
        isFinal = await this.#draw(isCoarse ? null : pass++);
        this.#isStale ||= this.#known > this.#drawn;
        if (this.#isStale) await new Promise(requestAnimationFrame);
      }
    } finally {
      this.#isPulling = this.#isSending = false;
    }
  }

  async #sendChanges() {
    const changes = [...this.#changes].map(([id, style]) => ({ id, style }));
    if (changes.length === 0) return;
    this.#changes.clear();
    this.#isSending = true;
    this.changed = await ask("style", changes);
    this.#isSending = false;
    this.onSent();
  }

  /** Draws a pass of the still picture, or with none a moving frame. Says whether no finer one would follow. */
  async #draw(pass) {
    const view = this.view(pass === null ? this.#movingPixels : MAX_PIXELS);
    const [size, start] = [view.size, performance.now()];
    const response = await call("frame", { ...view, pass });
    const answeredAfter = performance.now() - start;
    const image = await createImageBitmap(await response.blob());
    const [render, encode, revision, more] = ["Render", "Encode", "Revision", "More"].map((name) =>
      Number(response.headers.get(`X-${name}`)),
    );
    if (this.canvas.width !== size[0] || this.canvas.height !== size[1]) [this.canvas.width, this.canvas.height] = size;
    this.context.drawImage(image, 0, 0);
    image.close();
    this.#drawn = revision;
    notify("");

    this.#delays = [answeredAfter - render - encode, ...this.#delays.slice(0, 15)];
    if (pass === null) this.#adapt(size, performance.now() - start - Math.min(...this.#delays));
    if (pass === 0) this.#stillMilliseconds = render + encode;
    if (!pass) showTimes(size, render, encode);
    return pass !== null && !more;
  }

  /** A far server gets no smaller frames for its delay, since that would not help. */
  #adapt([width, height], milliseconds) {
    const factor = clamp(BUDGET_MILLISECONDS / milliseconds, 0.3, 1.5);
    if (Math.abs(factor - 1) > 0.15) this.#movingPixels = clamp(width * height * factor, LEAST_PIXELS, MAX_PIXELS);
  }
}

function showTimes([width, height], render, encode) {
  const text = (milliseconds) => `${milliseconds.toFixed(milliseconds < 100 ? 1 : 0)} ms`;
  byId("resolution").textContent = `${width} × ${height}`;
  byId("time").textContent = `${text(render + encode)} a frame`;
  byId("time").title = `${text(render)} to render, and ${text(encode)} to encode`;
}
