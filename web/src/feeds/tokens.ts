// Finds the tokens in a form. Any word can be one, so only what is known to be none is saved.
import { parseMessages, type OwnFeed } from './form';

export const PLACEHOLDER = 'YOUR_TOKEN';
export const SENT_FIELDS = ['address', 'subscribe', 'ping'] as const;

/** Names whose values may be renewed without making it another feed. */
const RENEWABLE =
  /^(x-)?((access|auth|api|id|session)[-_]?token|token|api[-_]?key|jwt|authorization|sig|signature|password)$/i;
const SECRET = /token|key|secret|auth|pass|pwd|sig|jwt|bearer|login|credential|session|ticket/i;
/** Such as `trades`, `publicTrade`, `BTCUSDT`, `v2`, `level2`, `100ms` and `8080`. */
const WORD = /^(\d{1,5}|\d{0,3}([A-Z]{1,10}|[A-Z]?[a-z]{1,15}([A-Z][a-z]{2,12}){0,3})\d{0,2})$/;
/** Names whose values say what is asked for. */
const TOPIC =
  /^(type|op|method|action|event|event_type|command|channels?|streams?|topics?|symbols?|pairs?|product_ids?|wantedCollections|env|interval|args|params|id|req_id)$/;
/** The words that addresses and commands are commonly made of. */
const COMMON =
  /^(v\d|wss?|(web)?socket|api|feeds?|streams?|live|realtime|events?|data|metrics|logs?|orders|trades?|ticker|public|spot|linear|inverse|subscribe|ping)$/i;

type Hides = (value: string, name: string, isInLogin: boolean) => boolean;

/** Some services call a coin a token, so `ETH` is not one. */
const isRenewable: Hides = (value, name) => RENEWABLE.test(name) && !/^[A-Z]{2,6}$/.test(value);
const isNamedSecret: Hides = (_, name, isInLogin) => isInLogin || SECRET.test(name);
const looksSecret: Hides = (value, name, isInLogin) =>
  isNamedSecret(value, name, isInLogin) || value.split(/[^\p{L}\d]+/u).some((run) => run && !WORD.test(run));
const mayBeSecret: Hides = (value, name, isInLogin) =>
  looksSecret(value, name, isInLogin) || !(TOPIC.test(name) || COMMON.test(value));

function inAddress(address: string, hides: Hides): string {
  const hide = (value: string, name = ''): string => (value && hides(value, name, false) ? PLACEHOLDER : value);
  const [, scheme = '', user, host = '', path = '', query = ''] =
    /^(\w+:\/\/)(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)$/s.exec(address) ?? [];
  const login = user?.replace(/[^:]+/g, (part, at) => hide(part, at > 0 || !user.includes(':') ? 'password' : 'login'));
  const asked = query.replace(/([?&#])(?:([^=&#]*)=)?([^&#]*)/g, (_, mark, name: string | undefined, value: string) =>
    name === undefined ? mark + hide(value) : `${mark}${name}=${hide(value, name)}`,
  );
  return `${scheme}${login === undefined ? '' : `${login}@`}${host}${path.replace(/[^/]+/g, (step) => hide(step))}${asked}`;
}

/** It keeps the message's own spelling, since a parse would round long numbers. */
function inMessage(message: string, hides: Hides): string {
  if (!/^[[{]/.test(message)) {
    const isLogin = SECRET.test(message);
    return message.replace(/[^\s=:]+/g, (word, at) => (hides(word, '', isLogin && at > 0) ? PLACEHOLDER : word));
  }
  // In {"op":"auth","args":[…]}, nothing names the secrets.
  const command = /"(auth\w*|log[io]n)"(?!\s*:)/i.exec(message)?.[1];
  /** The name of the current member of each object that is open. */
  const names: string[] = [];
  const PIECE = /"((?:[^"\\]|\\.)*)"(\s*:)?|\d[\d.]*|[{}]/g;
  return message.replace(PIECE, (whole, text: string | undefined, colon?: string) => {
    if (whole === '{') names.push('');
    else if (whole === '}') names.pop();
    else if (colon) names.splice(-1, 1, text ?? '');
    else if (text !== '' && (text ?? whole) !== command) {
      const isInLogin = command !== undefined || names.slice(0, -1).some((name) => SECRET.test(name));
      if (hides(text ?? whole, names.at(-1) ?? '', isInLogin)) return text ? `"${PLACEHOLDER}"` : PLACEHOLDER;
    }
    return whole;
  });
}

function without(form: OwnFeed, hides: Hides): OwnFeed {
  const inMessages = (text: string): string =>
    parseMessages(text)
      .map((message) => inMessage(message, hides))
      .join('\n');
  const { address, subscribe, ping } = form;
  return { ...form, address: inAddress(address, hides), subscribe: inMessages(subscribe), ping: inMessages(ping) };
}

/** What may be saved or shown. */
export const withoutTokens = (form: OwnFeed): OwnFeed => without(form, mayBeSecret);

/** What stays the same when a token is renewed. */
export const withoutRenewable = (form: OwnFeed): OwnFeed => without(form, isRenewable);

export const lacksToken = (form: OwnFeed): boolean => SENT_FIELDS.some((name) => form[name].includes(PLACEHOLDER));

/** The origins that tokens were typed for, so that a change of address sends none to another. */
export class TokenHosts {
  private readonly hosts = new Map<string, string>();

  note(form: OwnFeed, origin: string): void {
    without(form, (value, ...rest) => looksSecret(value, ...rest) && !this.hosts.set(value, origin));
  }

  /** Takes out the tokens of other hosts, each only once: typing one again means it. */
  withoutOthers(form: OwnFeed, origin: string): OwnFeed | undefined {
    const found: string[] = [];
    const rest = without(
      form,
      (value, ...more) =>
        value !== PLACEHOLDER &&
        looksSecret(value, ...more) &&
        (this.hosts.get(value) ?? origin) !== origin &&
        found.push(value) > 0,
    );
    for (const value of found) this.hosts.delete(value);
    return found.length > 0 ? rest : undefined;
  }
}
