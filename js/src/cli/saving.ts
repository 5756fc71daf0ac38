import fs from 'node:fs';
import path from 'node:path';
import { type Description, describe } from '../description.js';
import { type Cube, restore } from '../index.js';
import { Failure, reasonOf } from './failure.js';

/** These say how a run reads its rows, and not what the cube has made of earlier ones. */
const MAY_DIFFER = ['clock', 'maxAhead'];

function checkSame(file: string, saved: Description, wanted: Description): void {
  if (saved.className !== wanted.className) throw new Failure(`${file} holds a ${saved.className}, and no cube.`);
  for (const name of Object.keys({ ...wanted.options, ...saved.options })) {
    const [was, is] = [saved, wanted].map(({ options }) => JSON.stringify(options[name]) ?? 'not set');
    if (was === is || MAY_DIFFER.includes(name)) continue;
    throw new Failure(
      `${file} was saved with other options: its ${name} is ${was}, and here ${is}. Give the same options, or another file.`,
    );
  }
}

/** Differs once the file has been replaced. */
function versionOf(file: string): string {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.mtimeMs}`;
}

/** The file of `--save`. */
export class SavedCube {
  private version = '';

  constructor(private readonly file: string) {}

  /** The cube that is there, which must be like `fresh`; or else `fresh`. */
  open(fresh: Cube): Cube {
    const { file } = this;
    let saved: unknown;
    try {
      // A long run should not be the way to learn that nothing can be saved.
      fs.accessSync(path.dirname(file), fs.constants.W_OK);
      this.version = versionOf(file);
      if (!fs.existsSync(file)) return fresh;
      saved = restore(fs.readFileSync(file));
    } catch (error) {
      throw new Failure(`Cannot keep the cube in ${file}: ${reasonOf(error)}`);
    }
    checkSame(file, describe(saved) as Description, describe(fresh) as Description);
    return saved as Cube;
  }

  /** Writes beside the file and renames, so that a crash leaves the last good one. */
  save(cube: Cube): void {
    const file = fs.existsSync(this.file) ? fs.realpathSync(this.file) : this.file;
    const draft = `${file}.${process.pid}.new`;
    try {
      const mode = fs.statSync(file, { throwIfNoEntry: false })?.mode;
      fs.writeFileSync(draft, cube.snapshot(), { flush: true, mode });
    } catch (error) {
      fs.rmSync(draft, { force: true });
      throw new Failure(`Cannot save ${this.file}: ${reasonOf(error)}`);
    }
    if (versionOf(file) !== this.version)
      throw new Failure(`Another program has changed ${this.file}, so this cube is in ${draft}.`);
    fs.renameSync(draft, file);
    this.version = versionOf(file);
  }
}
