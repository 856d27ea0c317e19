// Times, dates, places and counts as people read them.

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const UTC_DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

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

/** @param {string} time */
export function day(time) {
  return DAY.format(new Date(time));
}

/**
 * The day of recording is a UTC day, as in the server's filters. Else the day of adding stands in.
 * @param {Source} source
 */
export function dayOf(source) {
  return source.recorded_at ? UTC_DAY.format(new Date(source.recorded_at)) : day(source.added_at);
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
