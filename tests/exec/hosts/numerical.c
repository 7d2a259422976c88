/* Calls the function that -DFUNCTION names, if it is given an argument. With -DDEFINE, it is that function's library. */
#ifdef DEFINE
int FUNCTION(void) { return 0; }
#else
int FUNCTION(void);
int main(int count, char **words) { return count > 1 ? FUNCTION() : 0; }
#endif
