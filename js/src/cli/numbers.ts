// Numbers as people and spreadsheets write them.
import { show } from '../errors.js';
import { numberOf, shortDecimalOf } from '../formula/values.js';
import { type Column, TEXT, Unreadable, Unsettled } from './cells.js';

export const MISSING = ['NA', 'N/A', 'NaN', 'null', '-', 'unavailable', 'unknown'];

/** Where a figure is due, the usual words cannot mean anything else, so they are missing in any case and always. */
export function missingFigures(given: readonly string[] = []): (cell: string) => boolean {
  const words = new Set([...MISSING, '#N/A', '', ...given].map((word) => word.toLowerCase()));
  return (cell) => words.has(cell.toLowerCase());
}

type Mark = '.' | ',';

/** By decimal mark. The other mark may stand between thousands, or between lakhs. */
const FORMS = {
  '.': /^(?=.*\d)([1-9]\d{0,2}(?:,\d\d\d?)*,\d{3}|\d*)(?:\.(\d*))?(e[+-]?\d+)?$/i,
  ',': /^(?=.*\d)([1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,(\d+))?(e[+-]?\d+)?$/i,
};
const FLAGS = { '.': '--decimal-point', ',': '--decimal-comma' };
const SPACED_THOUSANDS = /^\d{1,3}([ '’]\d{3})+(?!\d)/;
/** As in `€`, `R$` and `EUR`. */
const CURRENCY = /\s?(?:[A-Z]{1,2}\$|\p{Sc}|(?<![A-Z])([A-Z]{3})(?![A-Z]))\s?/u;
const PERCENT = /\s?%(?=\)?$)/;
/** Has no letters but a currency's. */
const FIGURES = /^(?:[A-Z]{3}|[A-Z]{1,2}\$)?\P{L}+(?:[A-Z]{3})?$/u;
/** A minus before or after, or an accountant's brackets. */
const NEGATIVE = /^[\u2212-](.*)$|^\((.*)\)$|^(.*)-$/;
const LONGEST = 400;

let currencyCodes: ReadonlySet<string> | undefined;

function currencyIn(text: string): string | undefined {
  const [sign, code] = CURRENCY.exec(text) ?? [];
  return !code || (currencyCodes ??= new Set(Intl.supportedValuesOf('currency'))).has(code) ? sign : undefined;
}

function decimalOf(digits: string, mark: Mark): string | undefined {
  const [isNumber, whole, fraction, exponent = ''] = FORMS[mark].exec(digits) ?? [];
  return isNumber && `${whole.replaceAll(/\D/g, '')}${fraction ? `.${fraction}` : ''}${exponent}`;
}

export interface NumberOptions {
  mark: Mark | undefined;
  isMissing: (cell: string) => boolean;
  /** It is also a key or an item. */
  keepsText: boolean;
  /** It is only compared, so it need not be a number. */
  mayBeText: boolean;
  /** The texts that formulas quote. Such a cell is compared as it is written. */
  quoted?: ReadonlySet<string>;
}

export class NumberColumn implements Column {
  isPlain = true;
  private mark: Mark | undefined;
  private markCode = -1;
  private settledBy: string | undefined;
  private currency: string | undefined;
  private hasText = false;

  constructor(
    private readonly name: string,
    private readonly options: NumberOptions,
  ) {
    this.setMark(options.mark);
  }

  read(cell: unknown, doubtsPoints: boolean): unknown {
    const number = typeof cell === 'string' ? shortDecimalOf(cell, this.markCode) : NaN;
    return number === number && !this.options.keepsText ? number : this.readAny(cell, doubtsPoints);
  }

  private setMark(mark: Mark | undefined): void {
    this.mark = mark;
    this.markCode = mark?.charCodeAt(0) ?? -1;
    if (mark === ',') this.isPlain = false;
  }

  private readAny(cell: unknown, doubtsPoints: boolean): unknown {
    if (cell === Infinity || cell === -Infinity)
      return new Unreadable(`The number in ${show(this.name)} is too large.`);
    if (typeof cell !== 'string') return cell;
    if (cell === '') return null;
    const { mayBeText, isMissing, quoted } = this.options;
    // It stays text, of which the cube keeps all the digits of a key or a counter.
    if ((this.mark === '.' || !cell.includes('.')) && numberOf(cell) !== undefined) return TEXT.read(cell, false);
    if (mayBeText && (!FIGURES.test(cell) || quoted?.has(cell))) {
      this.hasText = true;
      return TEXT.read(cell, false);
    }
    if (isMissing(cell)) return null;
    const result = this.readSpelled(cell, doubtsPoints);
    if (typeof result !== 'string') {
      return mayBeText && (this.hasText || result instanceof Unreadable) ? TEXT.read(cell, false) : result;
    }
    if (numberOf(cell) === numberOf(result)) return TEXT.read(cell, false);
    this.isPlain = false;
    return result;
  }

  /** Gives text that the cube reads. */
  private readSpelled(cell: string, doubtsPoints: boolean): string | Unreadable | Unsettled {
    const where = `${show(cell)} in ${show(this.name)}`;
    if (/^(true|false)$/i.test(cell)) return cell.toLowerCase();
    const text = cell.length > LONGEST ? '' : cell.normalize('NFKC').trim();
    const sign = currencyIn(text);
    const currency = sign?.trim();
    const amount = sign ? text.replace(sign, '') : text.replace(PERCENT, 'e-2');
    // An accountant writes nothing as `$ -`.
    const signed = sign && amount === '-' ? '0' : amount;
    const negative = NEGATIVE.exec(signed)?.slice(1).join('');
    const digits = (negative ?? signed.replace(/^\+/, '')).replace(SPACED_THOUSANDS, (it) => it.replaceAll(/\D/g, ''));
    const [byPoint, byComma] = [decimalOf(digits, '.'), decimalOf(digits, ',')];
    if (!Number.isFinite(Number(byPoint ?? byComma))) {
      return new Unreadable(`${where} is not a number. If it means no value, add it to --missing.`);
    }
    if (currency && currency !== (this.currency ??= currency)) {
      return new Unreadable(`${where} is not in ${this.currency}, as the rows above are.`);
    }
    if (!this.mark && byPoint !== byComma) {
      if (byPoint && byComma && (doubtsPoints || digits.includes(','))) {
        return new Unsettled(
          `${where} may be ${byPoint} or ${byComma}. Set ${FLAGS['.']} or ${FLAGS[',']}.`,
          this.options.mayBeText,
        );
      }
      this.setMark(byPoint ? '.' : ',');
      this.settledBy = cell;
    }
    const decimal = this.mark === ',' ? byComma : byPoint;
    if (decimal) return negative === undefined ? decimal : `-${decimal}`;
    const [found, other] = byPoint ? (['point', '.'] as const) : (['comma', ','] as const);
    const advice =
      this.settledBy === undefined
        ? `For such numbers, leave out ${FLAGS[this.mark as Mark]}.`
        : `The column's ${show(this.settledBy)} was read the other way. If that was wrong, set ${FLAGS[other]}.`;
    return new Unreadable(`${where} has a decimal ${found}. ${advice}`);
  }
}
