// Installs the packages of the folder given, which has a package.json of its own.
import { main } from './commands.mjs';
import { installDependencies } from './dependencies.mjs';

await main(() => installDependencies(process.argv[2]));
