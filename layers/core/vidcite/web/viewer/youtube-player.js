// Plays through YouTube's embed, by the messages that its own script would send, so that no outside script runs here.

import { fill, h } from "../base/dom.js";
import { EMBED, youtubeFrame } from "../base/youtube.js";
import { follow } from "./playback.js";

const [PLAYING, BUFFERING] = [1, 3];
const GREETING_MILLISECONDS = 250;
// After a seek, the embed still reports the old time for a moment.
const SEEK_MILLISECONDS = 1500;
const ARRIVED_SECONDS = 1;

/** @implements {Player} */
export class YouTubePlayer {
  element = h("div", { class: "stage stage-video" });
  time = 0;
  playing = false;
  /** @type {Source} */ #source;
  /** @type {HTMLIFrameElement | null} */ #frame = null;
  #ready = false;
  #seekEnds = 0;
  #greeter = 0;
  #settings = { rate: 1, muted: false };

  /**
   * @param {Source} source
   * @param {number} time
   */
  constructor(source, time) {
    this.#source = source;
    addEventListener("message", this.#receive);
    this.seek(time, false);
  }

  /** @type {Player["seek"]} */
  seek(time, play, until) {
    this.time = time;
    this.playing = play;
    if (!this.#ready) return this.#embed(until);
    this.#seekEnds = performance.now() + SEEK_MILLISECONDS;
    this.#command("seekTo", time, true);
    this.#command(play ? "playVideo" : "pauseVideo");
  }

  pause() {
    this.playing = false;
    this.#command("pauseVideo");
  }

  /** @type {Player["adjust"]} */
  adjust(rate, muted) {
    this.#settings = { rate, muted };
    this.#command("setPlaybackRate", rate);
    this.#command(muted ? "mute" : "unMute");
  }

  dispose() {
    clearInterval(this.#greeter);
    removeEventListener("message", this.#receive);
  }

  /**
   * Until the embed answers messages, its address is the only way to tell it the span.
   * @param {number} [until]
   */
  #embed(until) {
    const { title, youtube_url: watchUrl } = this.#source;
    this.#frame = youtubeFrame(watchUrl ?? "", title, { start: this.time, end: until, play: this.playing });
    this.#frame.addEventListener("load", () => {
      clearInterval(this.#greeter);
      this.#greeter = setInterval(() => this.#send({ event: "listening" }), GREETING_MILLISECONDS);
    });
    clearInterval(this.#greeter);
    fill(this.element, this.#frame);
  }

  /** @param {MessageEvent} message */
  #receive = ({ origin, source, data }) => {
    if (origin !== EMBED || source !== this.#frame?.contentWindow) return;
    const { event, info } = JSON.parse(data);
    clearInterval(this.#greeter);
    if (event === "onReady") {
      this.#ready = true;
      this.adjust(this.#settings.rate, this.#settings.muted);
      if (this.playing) this.seek(this.time, true);
    } else if (event === "infoDelivery" && info) {
      this.#hear(info);
    }
    follow();
  };

  /** @param {{ currentTime?: number, playerState?: number }} info */
  #hear({ currentTime, playerState }) {
    if (playerState !== undefined) this.playing = playerState === PLAYING || playerState === BUFFERING;
    if (currentTime === undefined || (!currentTime && !this.playing)) return; // An unstarted video reports 0.
    if (performance.now() > this.#seekEnds || Math.abs(currentTime - this.time) < ARRIVED_SECONDS) {
      this.time = currentTime;
      this.#seekEnds = 0;
    }
  }

  /**
   * @param {string} func
   * @param {unknown[]} args
   */
  #command(func, ...args) {
    if (this.#ready) this.#send({ event: "command", func, args });
  }

  /** @param {object} message */
  #send(message) {
    this.#frame?.contentWindow?.postMessage(JSON.stringify({ ...message, id: 1, channel: "widget" }), EMBED);
  }
}
