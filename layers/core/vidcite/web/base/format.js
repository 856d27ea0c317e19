// Times, dates, places and counts as people read them.

const UTC_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const GONE = {
  removed: "This source has been removed.",
  replaced: "This source has been replaced by a new version.",
};

/**
 * `02:05`, and `1:01:01` from an hour on, as the server writes it.
 * @param {number} seconds
 */
export function clock(seconds) {
  const whole = Math.floor(seconds);
  const rest = [Math.floor(whole / 60) % 60, whole % 60].map((part) => String(part).padStart(2, "0")).join(":");
  return whole < 3600 ? rest : `${Math.floor(whole / 3600)}:${rest}`;
}

/** @param {Span} span */
export function range(span) {
  return `${clock(span.start_time)} - ${clock(span.end_time)}`;
}

/** @param {Citation} citation */
export function placeOf(citation) {
  return "page" in citation ? pagePlace(citation.page_label ?? citation.page) : range(citation.timestamp_range);
}

/**
 * The day as it is written, in the time's own zone, as in the filters and on the command line.
 * @param {string} time
 */
export function day(time) {
  return UTC_DAY.format(new Date(time.slice(0, 10)));
}

/** @param {Source} source */
export function dayOf(source) {
  return day(source.recorded_at ?? source.added_at);
}

/** @param {string} time */
export function dayAndTime(time) {
  return MOMENT.format(new Date(time));
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString()} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
}

/** @param {number} milliseconds */
export function latency(milliseconds) {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/**
 * The parts that exist, in one line.
 * @param {(string | false | null | undefined)[]} parts
 */
export function facts(...parts) {
  return parts.filter(Boolean).join(" · ");
}

/**
 * A label with words in it, such as "slide 3", says itself what it counts.
 * @param {string | number} label
 */
export function pagePlace(label) {
  return String(label).includes(" ") ? String(label) : `p. ${label}`;
}

/** Today where the user is, as 2026-12-31. */
export function localDay() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
