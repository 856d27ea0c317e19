// Plays an uploaded recording. It renews a link that has expired, and turns to clips if the browser can't play the file.

import { fetchLink } from "../api/http.js";
import { failure, waiting } from "../base/controls.js";
import { fill, h } from "../base/dom.js";
import { isAbort, reasonOf, succession } from "../base/tasks.js";
import { follow } from "./playback.js";
import { clipAt, frameUrl, renewedFile, wholeFile } from "./media_sources.js";

/** @import { Segment } from "./media_sources.js" */

const UNPLAYABLE = "This browser can't play the recording. The transcript below still shows what was said.";
const SAME_TIME_SECONDS = 0.001;

/** @implements {Player} */
export class FilePlayer {
  /** @type {Source} */ #source;
  /** @type {HTMLMediaElement} */ #media;
  /** @type {boolean} */ #inClips;
  /** @type {Segment | null} */ #segment = null;
  /** What to do once the segment has loaded. @type {{ time: number, play: boolean } | null} */
  #pending = null;
  /** Whether the link was renewed, with nothing loaded since: a failure is then not its expiry. */
  #renewed = false;
  #playing = false;
  /** @type {number | undefined} */ #until;
  #nextLoad = succession();
  #note = h("div", { class: "stage-note" });

  /**
   * @param {Source} source
   * @param {number} time
   */
  constructor(source, time) {
    this.#source = source;
    this.#inClips = !source.playable;
    const attributes = { preload: "metadata", "aria-label": source.title };
    this.#media = source.kind === "video" ? h("video", { ...attributes, playsinline: true }) : h("audio", attributes);
    this.element = h("div", { class: `stage stage-${source.kind}` }, this.#media, this.#note);
    this.#listen(this.#media);
    this.#pending = { time, play: false };
    if (!this.#inClips) this.#mount(wholeFile(source));
    else if (source.kind === "video") this.#showFrame(time);
  }

  /** @param {number} time */
  async #showFrame(time) {
    const url = await frameUrl(this.#source, time).catch(() => null); // Playing will say what is wrong.
    if (url && !this.#media.src) this.#media.setAttribute("poster", url);
  }

  get time() {
    return this.#pending?.time ?? (this.#segment?.start ?? 0) + this.#media.currentTime;
  }

  get playing() {
    return this.#pending?.play ?? this.#playing;
  }

  /** @type {Player["seek"]} */
  seek(time, play, until) {
    const segment = this.#segment;
    const held = segment && segment.start <= time && time < segment.end - SAME_TIME_SECONDS;
    this.#until = until;
    this.#pending = { time, play };
    if (!held) this.#load();
    else if (this.#media.readyState >= HTMLMediaElement.HAVE_METADATA) this.#settle();
    else if (play) this.#play();
  }

  pause() {
    if (this.#pending) this.#pending.play = false;
    this.#playing = false;
    this.#media.pause();
  }

  /** @type {Player["adjust"]} */
  adjust(rate, muted) {
    Object.assign(this.#media, { defaultPlaybackRate: rate, playbackRate: rate, muted });
  }

  dispose() {
    this.#nextLoad();
    this.#segment = this.#pending = null;
    this.#media.removeAttribute("src");
    this.#media.load();
  }

  /** @param {HTMLMediaElement} media */
  #listen(media) {
    media.addEventListener("loadedmetadata", () => {
      // Given a picture that it can't decode, a browser may play the sound alone.
      if (media instanceof HTMLVideoElement && !media.videoWidth && !this.#inClips) this.#recover(true);
      else if (this.#segment) this.#settle();
    });
    // An expired link fails just as a file of an unknown format does, so a new link is always tried first.
    media.addEventListener(
      "error",
      () => this.#segment && this.#recover(this.#renewed || media.error?.code === MediaError.MEDIA_ERR_DECODE),
    );
    media.addEventListener("ended", () => this.#goOn());
    for (const name of ["play", "pause", "timeupdate"]) {
      media.addEventListener(name, () => {
        if (!this.#pending && !media.ended && !media.error) this.#playing = !media.paused;
        follow();
      });
    }
    media.addEventListener("canplay", () => (this.#renewed = false));
  }

  /** @param {Segment} segment */
  #mount(segment) {
    this.#segment = segment;
    this.#media.removeAttribute("poster");
    this.#media.src = segment.url;
  }

  async #load() {
    const signal = this.#nextLoad();
    const time = this.time;
    this.#segment = null;
    this.#media.pause();
    fill(this.#note, this.#inClips && waiting("Making a clip that your browser can play…"));
    try {
      this.#mount(
        await (this.#inClips ? clipAt(this.#source, time, this.#until, signal) : renewedFile(this.#source, signal)),
      );
    } catch (error) {
      if (!isAbort(error)) this.#giveUp(reasonOf(error));
    }
  }

  #settle() {
    if (!this.#pending || !this.#segment) return;
    const { time, play } = this.#pending;
    const target = time - this.#segment.start;
    if (Math.abs(this.#media.currentTime - target) > SAME_TIME_SECONDS) this.#media.currentTime = target;
    this.#pending = null;
    fill(this.#note);
    if (play) {
      this.#play();
      this.#warmNext(this.#segment);
    } else {
      this.pause();
    }
    follow();
  }

  #play() {
    this.#playing = true;
    // A refusal to autoplay leaves the play button to the user. Other failures come as `error` events.
    this.#media.play().catch((error) => error.name === "NotAllowedError" && this.pause());
  }

  /**
   * Has the server cut the next clip while this one plays.
   * @param {Segment} segment
   */
  async #warmNext({ end }) {
    if (!this.#continuesPast(end)) return;
    const next = await clipAt(this.#source, end, this.#until, this.#nextLoad()).catch(() => null);
    if (next) h("audio", { preload: "metadata", src: next.url }).load();
  }

  /** @param {number} end */
  #continuesPast(end) {
    return end < Math.min(this.#source.duration ?? 0, this.#until ?? Infinity);
  }

  #goOn() {
    const end = this.#segment?.end ?? Infinity;
    if (this.#playing && this.#continuesPast(end)) this.seek(end, true, this.#until);
    else this.pause();
    // What is played after a clip's end comes from the next clip, not from its own last instant.
    if (!this.#pending && Number.isFinite(end)) this.#pending = { time: end, play: false };
    follow();
  }

  /** @param {boolean} unplayable */
  #recover(unplayable) {
    this.#pending ??= { time: this.time, play: this.#playing };
    if (unplayable && this.#inClips) return this.#diagnose();
    this.#inClips ||= unplayable;
    this.#renewed = !unplayable;
    this.#load();
  }

  /** A media element fails alike on a format that it lacks and on a server's error, so the link is asked which. */
  async #diagnose() {
    this.#segment = null;
    try {
      await fetchLink(this.#media.src, { headers: { Range: "bytes=0-0" }, signal: this.#nextLoad() });
      this.#giveUp(UNPLAYABLE);
    } catch (error) {
      if (!isAbort(error)) this.#giveUp(reasonOf(error));
    }
  }

  /** @param {string} reason */
  #giveUp(reason) {
    this.#segment = null;
    this.#renewed = false;
    this.pause();
    fill(
      this.#note,
      failure(reason, () => this.seek(this.time, true)),
    );
    follow();
  }
}
