/* The memories of the MPS3 AN547: change them for another board. A debugger loads each section in place. */
MEMORY {
  itcm (rx) : ORIGIN = 0x00000000, LENGTH = 512K
  dtcm (rw) : ORIGIN = 0x20000000, LENGTH = 512K
  sram (rw) : ORIGIN = 0x21000000, LENGTH = 4M
}

ENTRY(portent_reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.*) } > itcm
  .strings : { *(.rodata.str*) } > sram
  .data : { *(.rodata .rodata.* .data .data.* .bss .bss.* COMMON) } > dtcm
  portent_stack_top = ORIGIN(dtcm) + LENGTH(dtcm);
  /DISCARD/ : { *(.ARM.exidx .ARM.exidx.* .ARM.extab .ARM.extab.*) }
}
