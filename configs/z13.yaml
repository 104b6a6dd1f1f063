version: 1
name: z13
title: IBM z13
target: {architecture: systemz, cpu: z13, vector_bits: 128}
pipeline: grouped
dispatch_width: 6

# Each side: two fixed-point units, load/store, vector, branch, FP divider, integer divider, multiplier.
ports: [FXa0, FXa1, FXb0, FXb1, LS0, LS1, VF0, VF1, BR0, BR1, FD0, FD1, ID0, ID1, MU0, MU1]
port_groups: {FXa: FXa0 FXa1, FXb: FXb0 FXb1, LS: LS0 LS1, VF: VF0 VF1, BR: BR0 BR1, FD: FD0 FD1, ID: ID0 ID1, MU: MU0 MU1}

forwarding:
  regions: [load]

grouped:
  group_slots: 3
  four_register_slots: 2
  sides: [FXa0 FXb0 LS0 VF0 BR0 FD0 ID0 MU0, FXa1 FXb1 LS1 VF1 BR1 FD1 ID1 MU1]
  shuffled_sides: true
  cross_side_delay: {integer: 1, vector: 1, flags: 2}
  same_on_both_sides: load
  taken_branch_interval: 2

out_of_order:
  front_end: {fetch_width: 8, depth: 8, mispredict_penalty: 20, predictor: {entries: 4096, history: 16}}
  reorder_buffer: 48     # groups
  retire_width: 2        # groups
  registers:
    integer: {count: 120, architectural: 16}
    vector: {count: 127, architectural: 32, bits: 128}
  issue_queues:
    - {name: side0, ports: FXa0 FXb0 LS0 VF0, entries: 30}
    - {name: side1, ports: FXa1 FXb1 LS1 VF1, entries: 30}
    - {name: branch, ports: BR, entries: 28}
  queue_release: 13
  load_queue: 48
  store_queue: 48
  store_forwarding: {delay: 4, failed_delay: 20, merges_stores: false}
  store_drain: {bytes_per_cycle: 16}
  misalignment: {load_boundary: 256, store_boundary: 256, load_latency: 1}
  l1_data: {capacity_kib: 128, ways: 8, line_bytes: 256, outstanding_misses: 8, prefetch_distance: 2}
  l1_code: {capacity_kib: 96, ways: 6, line_bytes: 256}

outer_memory:
  - {name: L2, capacity_kib: 2048, ways: 8, line_bytes: 256, latency: 8, bytes_per_cycle: 32}
  - {name: L3, capacity_kib: 65536, ways: 16, line_bytes: 256, latency: 45, bytes_per_cycle: 16}
  - {name: DRAM, latency: 600, bytes_per_cycle: 4}

assumptions:
  divide_cycles: {value: 30, meaning: "an integer divide takes 30 cycles whatever its operands"}
  fp_divide_cycles:
    value: 30
    meaning: "an FP divide or square root blocks its side's divider for 30 cycles"
  millicode_cycles:
    value: 30
    meaning: "an instruction run by millicode takes 30 cycles whatever its operands' length"

predicates:
  quadwords: (memory_bytes + 15) / 16
  doublewords: (memory_bytes + 7) / 8

counters:
  CPU_CYCLES: {code: 0, aliases: cycles cpu-cycles, counts: cycles}
  INSTRUCTIONS: {code: 1, counts: instructions}
  PROBLEM_STATE_CPU_CYCLES: {code: 32, user_mode: true, counts: cycles}
  PROBLEM_STATE_INSTRUCTIONS: {code: 33, user_mode: true, counts: instructions}
  L1D_DIR_WRITES: {code: 4, counts: l1_refills}

sources:
  llvm: "compiler: LLVM 22's model of this core"
  merged: "estimate: one figure for instructions that LLVM 22's model times a little differently"
  length: "estimate: LLVM 22's units, once for each piece of the operand"
  millicode: "estimate: LLVM 22's flat 30 cycles; no figure is published"
  divide: "estimate: LLVM 22's latency, and a divider on each side that is not pipelined"
  gmp: "fitted: to the z15 cycle counts in the headers of GMP's s390_64 routines"
  multiplier: "fitted: LLVM 22's latency; no GMP loop on z15 does better than a full product in two cycles"
  ibm: >-
    vendor: IBM Journal of Research and Development, 'The IBM z13 multithreaded microprocessor' (abstract),
    and the z13s Technical Guide
  wikichip: "vendor: IBM's figures, at second hand from WikiChip"
  unknown: "estimate: no figure is published"

provenance:
  target: ibm
  dispatch_width: ibm
  ports: ibm
  port_groups: llvm
  forwarding: unknown
  grouped: llvm
  grouped.shuffled_sides: gmp
  grouped.cross_side_delay: gmp
  grouped.same_on_both_sides: unknown
  grouped.taken_branch_interval: unknown
  assumptions: llvm
  predicates: length
  outer_memory: unknown
  outer_memory.L2.capacity_kib: wikichip
  outer_memory.L3.capacity_kib: wikichip
  out_of_order: unknown
  out_of_order.front_end.mispredict_penalty: llvm
  out_of_order.reorder_buffer: "estimate: as z14"
  out_of_order.retire_width: ibm
  out_of_order.registers: "estimate: as z14"
  out_of_order.issue_queues: "estimate: as z14"
  out_of_order.queue_release: gmp
  out_of_order.store_drain: gmp
  out_of_order.l1_code.capacity_kib: wikichip

ranges:
  out_of_order.queue_release: [8, 17]
  grouped.cross_side_delay.{integer,vector}: [0, 2]
  grouped.taken_branch_interval: [1, 3]
  out_of_order.store_forwarding.delay: [2, 8]
  out_of_order.store_forwarding.failed_delay: [10, 40]
  outer_memory.L2.bytes_per_cycle: [16, 64]
  outer_memory.DRAM.latency: [400, 900]

rules:
  # Branches
  - {name: Relative branch, opcodes: J JG JAsm* JGAsm* JNOP JGNOP, uops: BR, source: llvm}
  - {name: Branch to register, opcodes: B BR BAsm* BRAsm* NOP*, uops: FXb, source: llvm}
  - {name: Branch on count, opcodes: BRCT BRCTG, uops: FXa, grouped: last, source: llvm}
  - {name: "Branch on count, other forms", opcodes: BRCTH BCT*, uops: FXa FXb, grouped: alone, source: llvm}
  - {name: Branch on index, opcodes: BRX* BX*, uops: FXa FXa FXb FXb, slots: 6, source: llvm}
  - {name: Compare and branch, opcodes: "C*[IR]JAsm*", uops: FXb, source: llvm}
  - {name: Compare and branch to register, opcodes: "C*[IR]BAsm*",
     uops: FXb FXb, grouped: alone, source: llvm}
  - {name: Call, opcodes: BRAS* BAS* BAL* BSM, uops: FXa FXa FXb, grouped: alone, source: llvm}
  - {name: Hint, opcodes: BPP BPRP NIAI LPP SAM* TAM TRAC*, uops: FXb, source: llvm}
  - {name: Execute, opcodes: EX EXRL MC TEND, uops: FXb, grouped: alone, source: llvm}

  # Fixed point
  - name: Arithmetic and logic
    opcodes: >-
      {A,S,AL,SL,N,O,X}R {A,S,AL,SL,N,O,X}RK {A,S,AL,SL,N,O,X}GR {A,S,AL,SL,N,O,X}GRK A*FI SL*FI A*HI A*HIK AL*HSIK
      [AS]LGFR [AS]*HHHR AIH ALSIH* [INOX]I[HL][FHL] LLI[HL]? LA LAY LARL L*HI LGFI L[BH]R LG[BFH]R LL*[CFHT]R LR LGR
      LCR LCGR LTR LTGR LTGFR LRVR LRVGR RISB* S[LR][AL] S[LR][AL][GK] ETND
    uops: FXa
    source: llvm
  - {name: Absolute value, opcodes: "L[NP]R L[NP]GR", uops: FXa, latency: 2, source: llvm}
  - {name: Add extended or high to low, opcodes: "[AS]GFR [AS]*HHLR", uops: FXa, latency: 2, source: llvm}
  - {name: Load register on condition, opcodes: LOC*RAsm* LOC*HIAsm*, uops: FXa, latency: 2, source: llvm}
  - {name: Rotate, opcodes: RLL RLLG, uops: LS FXa+4, latency: 6, reads: {data: 4}, source: llvm}
  - {name: Count bits, opcodes: POPCNT* IAC IPM IPK, uops: FXa, latency: 3, source: llvm}
  - {name: Negate extended, opcodes: LCGFR, uops: FXa FXa+1, latency: 2, grouped: cracked, source: llvm}
  - {name: Rotate and combine, opcodes: "R[NOX]SBG* L[NP]GFR",
     uops: FXa FXa+1, latency: 3, grouped: cracked, source: llvm}
  - {name: Add with carry, opcodes: ALCR ALCGR SLBR SLBGR,
     uops: FXa, latency: 2, grouped: alone, source: llvm}
  - {name: Find leftmost one, opcodes: FLOGR, uops: FXa FXa, latency: 7, grouped: alone, source: llvm}
  - {name: Shift pair, opcodes: "S[LR]D[AL]", uops: LS FXa+4*4, latency: 9, slots: 6, source: llvm}
  - {name: Compare, opcodes: "C{,L}{,G}R C*FI CHI CGHI CIH CLIH CLGFR C*HHR TM[HL][HL] C*[IR]TAsm*",
     uops: FXb, source: llvm}
  - {name: Compare extended or high with low, opcodes: CGFR C*HLR, uops: FXb, latency: 2, source: llvm}
  - {name: Multiply by halfword, opcodes: MHI MGHI, uops: FXa, latency: 5, source: llvm}
  - {name: Multiply 32, opcodes: MSR MSFI MSGFI MSGFR, uops: FXa, latency: 6, source: llvm}
  - {name: Multiply 64, opcodes: MSGR, uops: FXa, latency: 8, source: llvm}
  - {name: Multiply 32 to a pair, opcodes: MR MLR, uops: FXa*2, latency: 7, grouped: alone, source: llvm}
  - {name: Multiply 64 to a pair, opcodes: MLGR,
     uops: FXa FXa+1 MU*4, latency: 9, grouped: alone, source: multiplier}
  - {name: Divide 32, opcodes: DR DLR,
     uops: FXa*4 ID*divide_cycles*2/3, latency: divide_cycles * 2 / 3, grouped: alone, source: divide}
  - {name: Divide 64, opcodes: DSGR DSGFR DLGR,
     uops: FXa*2 ID*divide_cycles, latency: divide_cycles, grouped: alone, source: divide}

  # Loads, and operations with an operand in storage
  - {name: Load,
     opcodes: "L LY LG LRL LGRL LFH LL[CH] LLG[CFHT] LL*RL LZR[FG] LLZRGF LCBB LD LDY LDE E[PS]A*R VL VLAlign
               VLBB VLL VLLEZ* VLREP*",
     uops: LS, latency: 4, region: load, source: llvm}
  - {name: Prefetch and control, opcodes: PFD* SAC* SPKA SSM PALB, uops: LS, source: llvm}
  - {name: Access register, opcodes: CPYA EAR SAR SPM, uops: LS, latency: 3, source: llvm}
  - {name: Load address extended, opcodes: LAE*, uops: LS FXa+4, latency: 5, grouped: cracked, source: llvm}
  - {name: Load and operate,
     opcodes: "{A,S,AL,SL,N,O,X}{,Y,G} [AS]LGF IC ICY ICM* LB LBH LG[BFH] LG[FH]RL LH LH[HY] LHRL LL[CH]H LRV
               LRV[GH] LT LTG LTGF",
     uops: LS FXa+4, latency: 5, reads: &after_load {data: 4, accumulator: 4, flags: 4}, source: llvm}
  - {name: "Load, extend and operate", opcodes: "[AS]G[FH] [AS]H [AS]HY LOC*Asm*",
     uops: LS FXa+4, latency: 6, reads: *after_load, source: llvm}
  - {name: Load and add with carry, opcodes: ALC ALCG SLB SLBG,
     uops: LS FXa+4, latency: 6, reads: *after_load, grouped: alone, source: llvm}
  - {name: Load and compare,
     opcodes: "C{,L}{,Y,G,HF,RL,GRL} CLGF CL*[FH]RL C*HSI CLI CLIY TM TMY L*AT CL*TAsm*",
     uops: LS FXb+4, latency: 5, reads: *after_load, source: llvm}
  - {name: "Load, extend and compare", opcodes: "CG[FH] C*[FH]RL CH CHY CLM*",
     uops: LS FXb+4, latency: 6, reads: *after_load, source: llvm}
  - {name: Load and multiply by halfword, opcodes: MH MHY,
     uops: LS FXa+4, latency: 9, reads: *after_load, source: llvm}
  - {name: Load and multiply 32, opcodes: MS MSY MSGF,
     uops: LS FXa+4, latency: 10, reads: *after_load, source: llvm}
  - {name: Load and multiply 64, opcodes: MSG, uops: LS FXa+4, latency: 12, reads: *after_load, source: llvm}
  - {name: Load and multiply 32 to a pair, opcodes: M MFY ML,
     uops: LS FXa+4*2, latency: 11, reads: *after_load, grouped: alone, source: llvm}
  - {name: Load and multiply 64 to a pair, opcodes: "M{L,}G",
     uops: LS FXa+4*2 MU+4*4, latency: 15, reads: *after_load, grouped: alone, source: multiplier}
  - {name: Load and divide, opcodes: D DL DLG DSG DSGF,
     uops: LS FXa+4*2 ID+4*divide_cycles, latency: 4 + divide_cycles, slots: 6, source: divide}
  - {name: Load pair, opcodes: LPD LPDG LPQ LCTL* LFPC,
     uops: LS LS, latency: 7, grouped: alone, source: merged}
  - {name: Load multiple, opcodes: "LM LM[GHY] LAM* VLM*",
     uops: LS0*(listed_registers+1)/2 LS1*listed_registers/2, latency: 3 + (listed_registers + 1) / 2,
     slots: (listed_registers + 2) / 3 * 3, grouped: alone, region: load, source: length}

  # Stores, and operations on storage
  - {name: Store byte or halfword element, opcodes: "VSTE[BH] C[PZ]DT",
     uops: LS VF@store_data FXb@store_data, grouped: cracked, source: llvm}
  - {name: Store,
     opcodes: "ST ST[CDEGH] ST[CDEH]Y STY ST[CFH]H STCM* ST*RL STRV* STOC* NTSTG MV*HI MVI MVIY VST VSTAlign
               VSTE[FG] VSTL",
     uops: LS FXb@store_data, source: llvm}
  - {name: Store multiple, opcodes: "STM STM[GHY] STAM* VSTM*",
     uops: LS0*(quadwords+1)/2 LS1*quadwords/2 FXb0@store_data*(listed_registers+1)/2 FXb1@store_data*listed_registers/2,
     slots: (listed_registers + 3) / 3 * 3, grouped: alone, source: length}
  - {name: Store pair or control, opcodes: "STPQ STPT SPT STFPC ST[NO]SM STCT[GL]",
     uops: LS FXb@store_data*2, grouped: alone, source: merged}
  - {name: Update storage, opcodes: "A*SI [NOX]I [NOX]IY LAA* LA[NOX] LA[NOX]G TS",
     uops: LS FXb+4, latency: 6, source: llvm}
  - {name: Compare and swap, opcodes: CS CSY CSG,
     uops: LS FXa+4 FXb+4, latency: 7, grouped: alone, source: llvm}
  - {name: Compare double and swap, opcodes: CDS CDSY CDSG,
     uops: LS*2 FXa+4*3 FXb+4*3, latency: 12, slots: 6, source: merged}
  - {name: Move characters, opcodes: MVC,
     uops: LS0*quadwords+1 LS1*quadwords FXb, latency: 4 + quadwords, grouped: alone, source: gmp}
  - {name: Clear characters, opcodes: XC, when: "same(0, 3) and imm(1) == imm(4)",
     uops: LS*quadwords+1 FXb, latency: 1 + quadwords, grouped: cracked, source: length}
  - {name: Combine characters, opcodes: "[NOX]C",
     uops: LS0*2*quadwords+quadwords/2 LS1*quadwords FXb, latency: 5 + 2 * quadwords, grouped: cracked,
     source: gmp}
  - {name: Compare characters, opcodes: CLC,
     uops: LS0*quadwords LS1*quadwords FXb+4, latency: 5 + quadwords, grouped: cracked, source: length}
  - {name: Move digits, opcodes: "MV[NOZ] PACK PK[AU] UNPK* MVC[KPS] MVC[DS]K",
     uops: LS*3+2*doublewords, latency: 8 + 2 * doublewords, grouped: alone, source: length}
  - {name: Translate, opcodes: TR TRT,
     uops: LS*4+memory_bytes, latency: 8 + memory_bytes, slots: 6, source: length}

  # Binary and hexadecimal floating point
  - {name: FP move, opcodes: "L[CNP]DFR LDR LDER LDGR LZ[DE]R VLR VLVG VLVG[BFGH]", uops: FXb, source: llvm}
  - {name: FP move of a pair, opcodes: LXR LZXR, uops: FXb FXb, latency: 2, grouped: cracked, source: merged}
  - {name: Move between register files, opcodes: LGDR VLVGP, uops: FXb, latency: 3, source: llvm}
  - {name: Element to general register, opcodes: VLGV*, uops: FXb, latency: 4, source: llvm}
  - {name: FP control, opcodes: SRNM* SFPC EFPC, uops: FXb, latency: 3, grouped: alone, source: merged}
  - {name: FP compare and sign, opcodes: "[CK][DE]BR L[CNPT][DE]{,B}R", uops: VF, latency: 3, source: llvm}
  - {name: FP multiply-add to a pair or short, opcodes: "M[AS][DE]R M[AS]EBR M*Y[HL]R",
     uops: VF, latency: 7, grouped: alone, source: llvm}
  - {name: Scalar vector multiply-add, opcodes: "WF*M[AS][DS]B",
     uops: VF, latency: 7, grouped: four_registers, source: llvm}
  - {name: FP arithmetic,
     opcodes: "[AS][DE]{,B}R [AS][UW]R M{D,DE,EE}R M{D,DE,EE}BR M[AS]DBR [CH][DE]R FI[DE]R FI[DE]BR* LDEBR
               LEDBR* LE[DX]R TB*DR THD*R WC* WF[AIMS][DS]B WL[DE][DE]B",
     uops: VF, latency: 7, source: llvm}
  - {name: Load and FP arithmetic, opcodes: "[AS][DE]{,B} [AS][UW] C[DE] M{D,DE,EE} M{D,DE,EE}B LDEB",
     uops: LS VF+4, latency: 11, reads: *after_load, source: llvm}
  - {name: Load and FP multiply-add, opcodes: "M[AS][DE]{,B} M*Y[HL]",
     uops: LS VF+4*2, latency: 11, reads: *after_load, grouped: alone, source: llvm}
  - {name: Load and FP compare, opcodes: "[CK][DE]B",
     uops: LS VF+4, latency: 7, reads: *after_load, source: llvm}
  - {name: FP test data class, opcodes: "TC[DE]B",
     uops: LS VF+4, latency: 5, reads: *after_load, source: llvm}
  - {name: Integer to FP, opcodes: "C[DE][FG]R C[DE]{,L}[FG]BR*",
     uops: FXb VF+1, latency: 8, grouped: cracked, source: llvm}
  - {name: FP to integer, opcodes: "C[FG][DE]R C{,L}[FG][DE]BR*",
     uops: VF FXb+7, latency: 10, grouped: cracked, source: llvm}
  - {name: Short FP divide, opcodes: "{D,SQ}ER {D,SQ}EBR",
     uops: FD*fp_divide_cycles, latency: fp_divide_cycles, source: llvm}
  - {name: FP divide, opcodes: "{D,SQ}DR {D,SQ}DBR VFD VFSQ [VW]F{D,SQ}?B",
     uops: FD*fp_divide_cycles, latency: fp_divide_cycles, source: llvm}
  - {name: Load and short FP divide, opcodes: DE DEB,
     uops: LS FD+4*fp_divide_cycles, latency: 4 + fp_divide_cycles, reads: *after_load, source: divide}
  - {name: Load and FP divide, opcodes: "DD DDB SQ[DE] SQ[DE]B",
     uops: LS FD+4*fp_divide_cycles, latency: 4 + fp_divide_cycles, reads: *after_load, source: divide}

  # Extended and decimal floating point, and packed decimal
  - {name: Extended divide, opcodes: "{D,SQ}XR {D,SQ}XBR",
     uops: FD*fp_divide_cycles, latency: fp_divide_cycles, grouped: alone, source: llvm}
  - {name: Extended multiply, opcodes: MXBR, uops: VF*4, latency: 20, grouped: alone, source: llvm}
  - {name: Extended decimal multiply and divide, opcodes: "[DM]XTR* MXR",
     uops: VF*4, latency: 30, grouped: alone, source: llvm}
  - {name: Extended arithmetic, opcodes: "{A,S,FI}XR {A,S,FI}X[BT]R* L[CNPT]X*R LXDTR QAXTR",
     uops: VF*4, latency: 10, grouped: alone, source: llvm}
  - {name: Widen to extended, opcodes: "LX[DE]R LX[DE]BR MAYR MYR MXD*R",
     uops: VF*4, latency: 8, grouped: alone, source: llvm}
  - {name: Load and widen to extended, opcodes: "LX[DE] LX[DE]B MAY MY MXD MXDB TCXB",
     uops: LS VF+4*4, latency: 12, reads: *after_load, grouped: alone, source: merged}
  - {name: Extended compare, opcodes: "CXR [CK]X[BT]R", uops: VF*2, latency: 9, grouped: alone, source: llvm}
  - {name: Narrow from extended, opcodes: "L[DE]XBR* LDXR", uops: VF*2, latency: 9, source: llvm}
  - {name: Extended to integer, opcodes: "C[FG]XR C*[FG]XBR* ESXTR",
     uops: VF*2 FXb+9, latency: 12, grouped: cracked, source: llvm}
  - {name: Integer to extended, opcodes: "CX[FG]R CX*[FG]BR* IEXTR RRXTR CX[SU]TR C[SU]XTR",
     uops: FXb VF+1*4, latency: 11, slots: 6, source: merged}
  - {name: Decimal FP arithmetic, opcodes: "[AS]DTR* {C,CE,FI,K,LT,QA}DTR CEXTR LDETR",
     uops: VF, latency: 8, source: llvm}
  - {name: Decimal FP multiply and divide, opcodes: "[DM]DTR*", uops: VF, latency: 30, source: llvm}
  - {name: Decimal FP round, opcodes: LEDTR LDXTR, uops: VF, latency: 15, source: llvm}
  - {name: Decimal FP test and shift, opcodes: "TD[CG]?T S[LR][DX]T",
     uops: LS VF+4, latency: 15, source: merged}
  - {name: Decimal FP fields, opcodes: "C[SU]DTR CD[SU]TR E[ES]DTR EEXTR IEDTR RRDTR",
     uops: FXb VF, latency: 11, grouped: cracked, source: merged}
  - {name: Decimal FP to and from integer, opcodes: "C[DX]*[FG]TR* C*[FG][DX]TR*",
     uops: FXb VF, latency: 30, grouped: cracked, source: merged}
  - {name: Packed to decimal FP, opcodes: "CD[PZ]T TP",
     uops: LS VF+4, latency: 12, grouped: cracked, source: merged}
  - {name: Packed to and from extended, opcodes: "CX[PZ]T C[PZ]XT",
     uops: LS*2 VF+4*4, latency: 20, slots: 6, source: merged}
  - {name: Packed arithmetic, opcodes: AP SP ZAP CP SRP CVD*,
     uops: LS*3 VF+4 FXb+8, latency: 9, slots: 6, source: merged}
  - {name: Packed multiply and divide, opcodes: MP DP CVB*,
     uops: LS*3 VF+4*4 FXb+8, latency: 30, slots: 6, source: merged}

  # Vector
  - {name: Vector FP multiply-add, opcodes: "VF*M[AS] VF*M[AS][DS]B",
     uops: VF*2, latency: 8, grouped: four_registers, source: llvm}
  - {name: Vector FP arithmetic, opcodes: "VF[AIMS] VF[AIMS][DS]B VCD* VC*GD* VLDE* VLED*",
     uops: VF*2, latency: 8, source: llvm}
  - {name: Vector string range compare, opcodes: VSTRC*,
     uops: VF, latency: 4, grouped: four_registers, source: merged}
  - {name: Vector string setting the condition code, opcodes: "VF[AE]*E*[BFH]S VISTR?S VTM",
     uops: VF, latency: 4, source: llvm}
  - {name: Vector string and test,
     opcodes: "VC[EH]*S VPK*[FGH]S [VW]F[CK]*BS VEC* VFAE* VFE* VISTR* [VW]FTCI* WF[CK] WF[CK]?B",
     uops: VF, latency: 3, source: llvm}
  - {name: Vector multiply-add, opcodes: VMA* VGFMA*,
     uops: VF, latency: 4, grouped: four_registers, source: llvm}
  - {name: Vector multiply and sum, opcodes: "VM[EHLO]* VGFM* VSUM* VCKSM",
     uops: VF, latency: 4, source: llvm}
  - {name: Vector shift by bytes, opcodes: VSLB VSRAB VSRLB, uops: VF*2, latency: 3, source: llvm}
  - {name: Vector add with carry, opcodes: VAC VACQ VACCC* VSBI* VSBCBI*,
     uops: VF, latency: 2, grouped: four_registers, source: llvm}
  - {name: Vector select and permute, opcodes: VSEL VPERM,
     uops: VF, latency: 2, grouped: four_registers, source: llvm}
  - name: Vector arithmetic and logic
    opcodes: >-
      VA* VS VS[BFGHQ] VSCBI* VC[EH]* VC[LT]Z* VER* VES* [VW]F[CK]* [VW]FL[CNP]?B [VW]FPSO* VGBM VGM* VLC* VLEI? VLP* VM[NRX]*
      VN* VO* VX VZERO VPDI VPK* VPOPCT* VREP* VSEG* VSL VSLD* VSR[ADL] VUP[HL]* LER CPSDR*
    uops: VF
    latency: 2
    source: llvm
  - {name: Load element, opcodes: "LE LEY VLE[BFGH]",
     uops: LS VF+4, latency: 6, reads: *after_load, source: llvm}
  - {name: Gather element, opcodes: "VGE?",
     uops: FXb LS+4 VF+8, latency: 10, reads: {accumulator: 8}, grouped: cracked, source: llvm}
  - {name: Scatter element, opcodes: "VSCE?",
     uops: FXb LS+4 FXb@store_data, latency: 5, grouped: cracked, source: llvm}

  # Millicode and system
  - {name: Clock and transaction, opcodes: STCK STCKE STCKF TBEGIN*,
     uops: LS*3 FXb*2, latency: 15, slots: 6, source: merged}
  - name: Millicode
    opcodes: >-
      BAKR BSA BSG CFC CKSM CLCL* CLST CMPSC CRDTE* CSP* CSST CU[124]* CUSE DIAG DI[DE]BR EC[ACPT]* ED EDMK EPCTR EPSW EREG*
      ESEA ESTA I[DP]TE* ISKE IVSK K[IL]MD KM* LASP L[CPS]CTL LFAS LMD LPSW* LPTEA LRA* LURA* MSTA MVCIN MVCL* MVCOS MVPG
      MVST PC PCC PCKMO PFMF PFPO PG* PLO PPA PPNO PR PT* QCTRI QSI RCHP RP RRB? [CHMRSTX]SCH SAL S[CP]CTR SCHM SCK* SFASR
      SIE SIG? SPX SRST* SSA*R SSKE* STAP STCKC STCPS STCRW STFL* STIDP STPX STRAG STSCH STSI STURA STURG SVC TABORT TAR
      TB TPI TPROT TRAP? TRE TR[OT][OT]* TRT[ER]* UPT
    uops: FXa
    latency: millicode_cycles
    serializing: true
    grouped: alone
    source: millicode
