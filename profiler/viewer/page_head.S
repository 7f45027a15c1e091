// The output of bundle.sh, as the C string `page_head`.
        .section .rodata
        .globl page_head
page_head:
        .incbin PAGE_HEAD
        .byte 0

        .section .note.GNU-stack, "", %progbits
