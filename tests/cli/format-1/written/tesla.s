// image 0: text cubin
.arch sm_10

.kernel flow_barrier
.registers 8
.barriers 1
.shared 544
/*0000*/  I2I.U32.U16 R4, R0L;
/*0008*/  MOV.U16 R0H, g [0x1].U16;
/*0010*/  I2I.U32.U16 R1, R0L;
/*0018*/  IMAD.U16 R0, g [0x6].U16, R0H, R1;
/*0020*/  SHL R7, R0, 0x2;
/*0028*/  IADD R1, g [0x4], R7;
/*0030*/  GLD.U32 R1, global14 [R1];
/*0038*/  R2A A1, R4, 0x2;
/*0040*/  MOV R2, R1;
/*0048*/  MVI R5, 0x1;
L_0050:
/*0050*/  R2G.U32.U32 g [A1+0x8], R2;
/*0058*/  BAR.ARV.WAIT b0, 0xfff;
/*0060*/  ISET.C0 o [0x7f], R4, R5, LT;
/*0068*/  SSY L_0090;
/*0070*/  BRA C0.NE, L_0090;
/*0078*/  IADD R3, R4, -R5;
/*0080*/  R2A A2, R3, 0x2;
/*0088*/  IADD R2, g [A2+0x8], R2;
L_0090:
/*0090*/  NOP.S;
/*0098*/  BAR.ARV.WAIT b0, 0xfff;
/*00a0*/  SHL R5, R5, 0x1;
/*00a8*/  ISET.C0 o [0x7f], R5, c [0x1] [0x0], LT;
/*00b0*/  BRA C0.NE, L_0050;
/*00b8*/  IADD R0, g [0x5], R7;
/*00c0*/  GST.U32 global14 [R0], R2;  {exit}
.bank 1
    .word 0x00000080
