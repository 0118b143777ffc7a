const whole = new Intl.NumberFormat("en");
const rough = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const exactly = (n: number) => whole.format(n);

export const roughly = (n: number) => rough.format(n);

export const perSecond = (n: number) => roughly(Math.round(n * 10) / 10);

export const count = (n: number, one: string, many = `${one}s`) => `${exactly(n)} ${n === 1 ? one : many}`;

export const duration = (seconds: number) => (seconds < 1 ? `${roughly(seconds * 1000)} ms` : `${roughly(seconds)} s`);

export const clock = (time: number | string) => new Date(time).toLocaleTimeString("en-GB");

export const clip = (text: string, chars: number) => (text.length > chars ? `${text.slice(0, chars)}…` : text);
