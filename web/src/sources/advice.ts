import { fieldsOf, isFormula, type OwnFeed } from '../feeds/form';
import { formatSpan } from '../format';
import { pathReader, pathsIn, PathWatch } from './paths';
import type { Row } from './source';

const UNITS: Record<string, [name: string, milliseconds: (time: number) => number]> = {
  s: ['seconds', (time) => time * 1000],
  ms: ['ms', (time) => time],
  us: ['microseconds', (time) => time / 1000],
  ns: ['nanoseconds', (time) => time / 1e6],
};
/** The longest live window shows nothing of a time that is further off than this. */
const FAR = 300_000;
const YEAR = 365 * 86_400_000;

const numberIn = (time: unknown): number | undefined =>
  typeof time === 'number' || (typeof time === 'string' && /^\d+(\.\d+)?$/.test(time)) ? Number(time) : undefined;

/** Text that is a date is left for the cubes to read. */
export function toMilliseconds(time: unknown, unit: string): unknown {
  const number = numberIn(time);
  return number === undefined ? time : UNITS[unit][1](number);
}

function timeHints(time: unknown, unit: string): string[] {
  const read = toMilliseconds(time, unit);
  const ahead = (typeof read === 'string' ? Date.parse(read) : Number(read ?? NaN)) - Date.now();
  if (!(Math.abs(ahead) > FAR)) return [];
  const number = numberIn(time);
  const fitting = Object.values(UNITS).find(([, convert]) => Math.abs(convert(number ?? NaN) - Date.now()) < YEAR);
  const size = Math.abs(ahead) > YEAR ? 'years' : formatSpan(Math.abs(ahead));
  const said = `Time: the last record has ${String(time).slice(0, 40)}, which is ${size} ${ahead > 0 ? 'ahead of' : 'behind'} this browser's clock.`;
  if (fitting && fitting !== UNITS[unit]) return [`${said} It fits the Time unit ${fitting[0]}.`];
  return [number !== undefined && !fitting ? `${said} Is that field an id?` : said];
}

/** Services refuse in a frame like any other, with no record in it. */
function refusalIn(frame: Row): string | undefined {
  const { type, event, op, $type, status, success, error } = frame;
  const saysError = [type, event, op, $type, status].some((kind) => /^error$|_(invalid|failed)$/i.test(String(kind)));
  if (!saysError && success !== false && !error) return undefined;
  const said = [frame.message, frame.msg, frame.ret_msg, frame.reason, error].filter(
    (it) => it && typeof it === 'string',
  );
  return (said.join(': ') || JSON.stringify(frame)).slice(0, 300);
}

/** Watches a feed for signs that the form is wrong. */
export class Advice {
  private readonly inFrames;
  private readonly inRecords;
  private refusal: string | undefined;
  private before: string | undefined;

  constructor(
    private readonly form: OwnFeed,
    private readonly hasCondition: boolean,
  ) {
    const paths: [string, string][] = [...fieldsOf(form), ['Time', form.time], ['Id', form.id]];
    this.inFrames = new PathWatch('frame', [['Records', form.records]]);
    this.inRecords = new PathWatch(
      'record',
      paths.filter(([, text]) => !isFormula(text)),
    );
  }

  seeFrame(frame: Row): void {
    this.inFrames.see(frame);
    this.before = this.refusal;
    if (typeof frame === 'object') this.refusal = refusalIn(frame) ?? this.refusal;
  }

  /** The last frame held an event, so it was no refusal: a record of a log may well say "error". */
  seeEvent(): void {
    this.refusal = this.before;
  }

  seeRecord(record: Row): void {
    this.inRecords.see(record);
  }

  view(): { hints: string[]; fields: string[] } {
    const { form, inFrames, inRecords } = this;
    const hasPassedNone = this.hasCondition && inRecords.latest === undefined && inFrames.latest !== undefined;
    const inFrame = inFrames.hints();
    return {
      fields: pathsIn(inRecords.latest ?? inFrames.latest),
      hints: [
        ...(this.refusal ? [`The server said: ${this.refusal}`] : []),
        ...inFrame,
        ...inRecords.hints(),
        ...(hasPassedNone && inFrame.length === 0 ? [`Only where: no record so far has “${form.only}”.`] : []),
        ...(form.time && inRecords.latest ? timeHints(pathReader(form.time)(inRecords.latest), form.timeUnit) : []),
      ],
    };
  }
}
