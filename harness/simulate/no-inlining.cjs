'use strict';
/* Node loads this in a run for stacks. Its perf map cannot name an inlined function, and NODE_OPTIONS refuses these. */
require('v8').setFlagsFromString('--no-turbo-inlining');
if (parseInt(process.versions.v8, 10) >= 11)
  require('v8').setFlagsFromString('--no-maglev-inlining');
