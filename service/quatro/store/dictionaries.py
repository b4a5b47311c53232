"""Holds the preset DEFLATE dictionaries that format 2 compresses games with.

Stored games depend on every byte of these, so never change them.
"""

STATE_DICTIONARY = (
    b'[{"winner":null,"points":0,"line":null},"draw"],"forfeit"],"score"],"scoring":"tiles"'
    b'"setup":{"hands":[["R2"],["Y5"]],"board":[[],[],[],[],[],[],[]],"draws":[]},'
    b'"custom":true,"reserved":true,"rated":true,"counted":true,"opener":1,"rematch":"'
    b'"bots":["careful"],"public":true,"first_seat":0,"turn_seconds":60},"turn_seconds":300},'
    b'{"name":"Expert bot","bot":"expert","since":0},{"name":"Random bot","bot":"random",'
    b'"since":0},{"name":"Careful bot","bot":"careful","since":0}]}\n'
    b'","occupant":"@","player":"","age":,"bots_at":17'
    b',[0,1],[[1],"line"],"ff,1,[],false,,true,1]]\n'
    b'[{"winner":1,"points":1,"line":{"match":"number","cells":[{"column":3,"row":0},'
    b'{"column":4,"row":1},{"column":5,"row":2},{"column":6,"row":3}]}}]'
    b'{"format":1,"created_at":179,"seed":"","salt":"","client":"","custom":false,'
    b'"reserved":false,"rated":false,"counted":false,"opener":0,"rematch":null,"rematch_of":null,'
    b'"options":{"players":2,"bots":[],"public":false,"first_seat":null,"rounds":1,'
    b'"target_score":null,"scoring":"wins","turn_seconds":null},"setup":null,'
    b'"seats":[{"name":"Guest","occupant":"","since":180},{"name":"Guest","occupant":"",'
    b'"since":179}]}\n\n[3,179,false,null,2,[1,0,[1,0],[[0],"line"],"ff",0,[],false,,true,0]]\n'
    b'[{"winner":0,"points":1,"line":{"match":"color","cells":[{"column":0,"row":0},'
    b'{"column":1,"row":0},{"column":2,"row":0},{"column":3,"row":0}]}}]'
)

_TURNS = (
    b'[%%d,[["joined",%d,"Guest"]]]\n'
    b'[%%d,[["joined",%d,"Guest"],["round_started",%d,[[],[],[],[],[],[],[]]],'
    b'["drew",%d,[%d,%d,%d]],["drew",%d,[%d,%d,%d]],["turn_started",%d,DEADLINE]]]\n'
    b'[%%d,[["exchanged",%d,[%d]],["drew",%d,[%d]]]]\n'
    b'[%%d,[["exchanged",%d,[%d]],["drew",%d,[%d]],["turn_started",%d,DEADLINE]]]\n'
    b'[%%d,[["placed",%d,%d,%d,%d,null],["taken",%d,[%d,%d]],["drew",%d,[%d]],'
    b'["turn_started",%d,DEADLINE]]]\n'
    b'[%%d,[["placed",%d,%d,%d,%d,null],["drew",%d,[%d,%d,%d]],["turn_started",%d,DEADLINE]]]\n'
    b'[%%d,[["placed",%d,%d,%d,%d,%d],["drew",%d,[%d]],["turn_started",%d,DEADLINE]]]\n'
    b'[%%d,[["placed",%d,%d,%d,%d,null],["drew",%d,[%d]],["turn_started",%d,DEADLINE]]]\n'
    b'[%%d,[["placed",%d,%d,%d,%d,null],["drew",%d,[%d]],["turn_started",%d,DEADLINE]]]\n'
    b'[%%d,[["placed",%d,%d,%d,%d,null]]]\n'
    b'[%%d,[["swapped",%d,[%d,%d]],["drew",%d,[%d]],["turn_started",%d,DEADLINE]]]\n'
    b'[%%d,[["placed",%d,%d,%d,%d,null],["drew",%d,[%d]],["turn_started",%d,DEADLINE]]]\n'
)

LOG_DICTIONARY = (
    b'[%%d,[["left",%d,"timeout"],["finished",[[%d],"forfeit"]]]]\n[%%d,[["rematch","'
    b'[%%d,[["left",%d,"left"],["finished",[[],"abandoned"]]]],"Careful bot"],["number",'
    b'[%%d,[["placed",%d,%d,%d,%d,null],["round_ended",%d,%d,["color",[[%d,%d],[%d,%d],[%d,%d],'
    b"[%d,%d]]],[[%d,%d,%d,%d,%d,%d],[%d,%d,%d,%d],[%d],[],[%d,%d,%d],[%d,%d],[%d,%d,%d,%d,%d]]],"
    b'["finished",[[%d],"line"]]]]\n'
    + _TURNS.replace(b"DEADLINE", b"%%d")
    + _TURNS.replace(b"DEADLINE", b"null")
)
