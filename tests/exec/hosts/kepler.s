.arch sm_30
.global total, 4
    .word 100
.bank 4
    .relocate address64, total
    .quad 0

.kernel add             // total += data[i]++
.params 8
    S2R R0, SR_Tid_X;
    ISCADD R2.CC, R0, c [0x0] [0x140], 0x2;
    IADD.X R3, RZ, c [0x0] [0x144];
    LD.E R0, [R2];
    IADD R1, R0, 0x1;
    ST.E [R2], R1;
    MOV R2, c [0x4] [0x0];
    MOV R3, c [0x4] [0x4];
    RED.E.ADD [R2], R0;
    EXIT;

.kernel fetch           // *out = tex1Dfetch(object, 1)
.params 8, 8
    MOV R2, c [0x0] [0x140];
    MOV R3, c [0x0] [0x144];
    MOV R4, c [0x0] [0x148];
    MOV R5, 0x1;
    TLD.B.LZ R0, R4, 0x1fff, 1D, 0x1;
    ST.E [R2], R0;
    EXIT;
