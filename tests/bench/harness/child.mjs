// Measures one row. A process for each keeps what the JIT compiler learnt in one row out of the next.
import { loadSection } from './sections.mjs';

const [section, index] = process.argv.slice(2);
const { rows } = await loadSection(section);
process.send(await rows[Number(index)].measure(), () => process.disconnect());
