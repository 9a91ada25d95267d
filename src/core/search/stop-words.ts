/** English words that carry grammar and no topic, with the halves that contractions split into. */
export const STOP_WORDS: ReadonlySet<string> = new Set(
  `a an the this that these those some any each every all both either such other another own same
  i me my mine myself we us our ours you your yours he him his she her it its itself they them their
  am is are was were be been being do does did doing have has had having
  can could may might must shall should will would
  what which who whom whose when where why how there here
  and or but nor if so as than then because while whether though
  of to in on at by for from with without into onto about over under through between during before after
  no not very too just also only more most much many please
  s t d m ll re ve don doesn didn isn aren wasn weren hasn haven couldn shouldn wouldn`.split(/\s+/),
)
