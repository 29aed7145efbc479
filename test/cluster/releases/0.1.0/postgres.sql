SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA formicary;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE formicary.cluster (
    is_the_one boolean DEFAULT true NOT NULL,
    generation text NOT NULL,
    copied bigint NOT NULL,
    key text NOT NULL,
    CONSTRAINT cluster_is_the_one_check CHECK (is_the_one)
);
CREATE TABLE formicary.events (
    "position" bigint NOT NULL,
    task_id text NOT NULL COLLATE pg_catalog."C",
    seq integer NOT NULL,
    writer text NOT NULL,
    leaf text NOT NULL,
    json text NOT NULL
);
CREATE TABLE formicary.formats (
    name text NOT NULL,
    version integer NOT NULL
);
CREATE TABLE formicary.ledger (
    seq bigint NOT NULL,
    json text NOT NULL
);
CREATE TABLE formicary.parcels (
    id text NOT NULL,
    json text NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE formicary.seals (
    place bigint NOT NULL,
    task_id text NOT NULL COLLATE pg_catalog."C",
    json text NOT NULL
);
CREATE TABLE formicary.tasks (
    id text NOT NULL COLLATE pg_catalog."C",
    number bigint NOT NULL,
    status text NOT NULL,
    seq integer NOT NULL,
    summary text NOT NULL
);
ALTER TABLE formicary.tasks ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME formicary.tasks_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE formicary.tokens (
    name text NOT NULL COLLATE pg_catalog."C",
    role text NOT NULL,
    created_at bigint NOT NULL,
    hash text NOT NULL
);
CREATE TABLE formicary.trail_entries (
    stream text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    key text,
    task text,
    person text,
    at double precision NOT NULL,
    fact text NOT NULL
);
ALTER TABLE formicary.trail_entries ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME formicary.trail_entries_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE formicary.trail_snapshots (
    stream text NOT NULL COLLATE pg_catalog."C",
    seq bigint NOT NULL,
    state bytea NOT NULL
);
INSERT INTO formicary.cluster VALUES (true, '175fd53e', 34, 'fd110d301d2f077de1414b8f99f441b1');
INSERT INTO formicary.events VALUES (1, 'committed', 1, 'host-26299-25d05f', 'bab7b98062c518f2ccc3ebd1876112a3d55a13f157a6103dd6e484b18ec1fb93', '{"type":"opened","task":{"id":"committed","kind":"task","description":"committed","subtasks":[],"budget":{}},"members":[{"id":"coder","skills":["general","trade"],"methods":["execute"]}],"policy":{"quorum":{"default":"none","overrides":{"trade":"human_in_the_loop"}},"maxRounds":2,"minConfidence":0,"voteOnFastPath":true,"onDeadlock":"strength","escalationTarget":"operator","timeoutsMs":{"bid":2000,"negotiate":5000,"execute":30000,"review":30000,"check":600000}},"seed":1,"nonce":"307e3b54-d35a-45a4-b5a4-7e7a4e1d7f99","services":["hint","announce"],"at":1798601824047}');
INSERT INTO formicary.events VALUES (2, 'committed', 2, 'host-26299-25d05f', 'deab679e15ab98ba0eb7ee96d43245a0e3127989e2d749483bb308075a34eac5', '{"type":"asked","method":"assess","at":1798601824047}');
INSERT INTO formicary.events VALUES (3, 'committed', 3, 'host-26299-25d05f', 'ea382cff6d61e6f1aac8448dc49d580d892dec375bc90a90b4cc06539c228967', '{"type":"answered","method":"assess","reply":[{"subtask":"work","records":[{"agent":"coder","bias":0,"retry":{"base":0,"share":0.6},"trust":1,"bonus":0.2,"score":0.5,"tieBreak":0.5,"overrunUsd":0}]}],"at":1798601824133}');
INSERT INTO formicary.events VALUES (4, 'committed', 4, 'host-26299-25d05f', '6c8fc59043069901d00c2886f0bb3c0d6e5754608d48b7caf7b6abf9e7ef7478', '{"type":"elected","subtask":"work","leader":"coder","method":"sole_bid","path":"uncontested","ranking":[{"agent":"coder","chance":0.6,"standing":0.6,"strength":0.6,"tieBreak":0.5}],"dissent":[],"at":1798601824133}');
INSERT INTO formicary.events VALUES (5, 'committed', 5, 'host-26299-25d05f', 'ee6a2963b92aa2851d551451c8e03b5ac7f200401c690c07319e19dac4907d4e', '{"type":"started","subtask":"work","attempt":1,"agent":"coder","estimate":{},"at":1798601824133}');
INSERT INTO formicary.events VALUES (6, 'committed', 6, 'host-26299-25d05f', '97f28744069ce617ece5418f16cb7ac06a727d60d7d6741c472e8815b490849e', '{"type":"asked","subtask":"work","round":1,"method":"hint","at":1798601824133}');
INSERT INTO formicary.events VALUES (7, 'committed', 7, 'host-26299-25d05f', '24295cbb88485aa09837a1e25805a5c1278bf3c26973e26478534ce39f79d6ed', '{"type":"answered","method":"hint","subtask":"work","round":1,"reply":null,"at":1798601824152}');
INSERT INTO formicary.events VALUES (8, 'committed', 8, 'host-26299-25d05f', 'e659ed2b03fc8ca398e9853b5e5f330a6a44d6fd067d6c201bdc7ddc678860e1', '{"type":"asked","subtask":"work","round":1,"method":"execute","agents":["coder"],"at":1798601824152}');
INSERT INTO formicary.events VALUES (9, 'committed', 9, 'host-26299-25d05f', '5595f533a2ee1559b054193a22df63bd5aec343d99e8d7bf91ecdb2ba7a85865', '{"type":"answered","method":"execute","agent":"coder","subtask":"work","round":1,"reply":{"output":"done"},"at":1798601824215}');
INSERT INTO formicary.events VALUES (10, 'committed', 10, 'host-26299-25d05f', 'e5c05496aa2f551b726963f9789c904035086411c741fb43d5c25ba950500f88', '{"type":"judged","subtask":"work","attempt":1,"verdict":{"kind":"accepted"},"at":1798601824215}');
INSERT INTO formicary.events VALUES (11, 'committed', 11, 'host-26299-25d05f', '8329e2de1690e891e38cbade7622366c2abbfdfa35d06c122fec7196f06502b8', '{"type":"committed","subtask":"work","leader":"coder","at":1798601824215,"raft":{"term":2,"revision":8}}');
INSERT INTO formicary.events VALUES (12, 'committed', 12, 'host-26299-25d05f', 'c160fa0caacb6d2da33a075a928d1e4e131f25ca5792ecd2fcb070eeb8f72790', '{"type":"concluded","status":"committed","at":1798601824215}');
INSERT INTO formicary.events VALUES (13, 'committed', 13, 'host-26299-25d05f', '95d33f6a4cff370d59fae84a2d8bd336c658f5b6f23773a01780ebc9922c0d99', '{"type":"asked","method":"announce","round":1,"at":1798601824215}');
INSERT INTO formicary.events VALUES (14, 'committed', 14, 'host-26299-25d05f', 'e96b809bcb2e755c610eae816d901d6be7f3b400968141829aee2c57bb70b7a5', '{"type":"answered","method":"announce","round":1,"reply":null,"at":1798601824243}');
INSERT INTO formicary.events VALUES (15, 'committed', 15, 'host-26299-25d05f', 'b6a7a66da78c1e4cdc1ce4ee40bce19a82935967c1a61ca9057b47e97d73397a', '{"type":"learned","entries":[{"kind":"outcome","at":1798601824243,"capability":"general","taskId":"committed","subtaskId":"work","attempt":1,"agent":"coder","quality":1,"source":"verdict","endorsed":false}],"at":1798601824243}');
INSERT INTO formicary.events VALUES (16, 'escalated', 1, 'host-26571-973e6e', '1dc5b52455a4a13414dd15eec3de17dfb52f3f4116493a7365d2cbc6d2aa12f6', '{"type":"opened","task":{"id":"escalated","kind":"task","description":"escalated","subtasks":[{"id":"work","capability":"trade","dependsOn":[]}],"budget":{}},"members":[{"id":"coder","skills":["general","trade"],"methods":["execute"]}],"policy":{"quorum":{"default":"none","overrides":{"trade":"human_in_the_loop"}},"maxRounds":2,"minConfidence":0,"voteOnFastPath":true,"onDeadlock":"strength","escalationTarget":"operator","timeoutsMs":{"bid":2000,"negotiate":5000,"execute":30000,"review":30000,"check":600000}},"seed":1,"nonce":"0227c933-5eea-43ee-82d0-05a2c149f301","services":["hint","announce"],"at":1798601830153}');
INSERT INTO formicary.events VALUES (17, 'escalated', 2, 'host-26571-973e6e', 'ce67a5544912d42123de7a20468662948e5593bdf4d93e13a44a7967ccec41dc', '{"type":"asked","method":"assess","at":1798601830153}');
INSERT INTO formicary.events VALUES (18, 'escalated', 3, 'host-26571-973e6e', '6ae568389b2baa841cda667fc2866f42b6f3af2f2f46bb734b8c32e5326b0799', '{"type":"answered","method":"assess","reply":[{"subtask":"work","records":[{"agent":"coder","bias":0.05555555555555555,"retry":{"base":0,"share":0.6},"trust":1,"bonus":0.1414213562373095,"score":0.5,"tieBreak":0.5,"overrunUsd":0}]}],"at":1798601830503}');
INSERT INTO formicary.events VALUES (19, 'escalated', 4, 'host-26571-973e6e', '3bd16a891d1ac44acd08d348c22fa871a1ca09d198ca1d6859843860bc6a7ff9', '{"type":"elected","subtask":"work","leader":"coder","method":"sole_bid","path":"uncontested","ranking":[{"agent":"coder","chance":0.6184094916610264,"standing":0.6184094916610264,"strength":0.6184094916610264,"tieBreak":0.5}],"dissent":[],"at":1798601830503}');
INSERT INTO formicary.events VALUES (20, 'escalated', 5, 'host-26571-973e6e', 'ad96b8ad95de9f4fd5e27aaaf7a035ed72d689fd4af1373dfb978222333f046b', '{"type":"started","subtask":"work","attempt":1,"agent":"coder","estimate":{},"at":1798601830503}');
INSERT INTO formicary.events VALUES (21, 'escalated', 6, 'host-26571-973e6e', '5ecc66a9b4723f11e1dd51261ba790dcfc0a5e4aa7a8fff7635cafdabfb9feed', '{"type":"asked","subtask":"work","round":1,"method":"hint","at":1798601830503}');
INSERT INTO formicary.events VALUES (22, 'escalated', 7, 'host-26571-973e6e', '23fe9a8f513d26428d3bfc78f7589cfcda0f270dd5a53dbdafc5c8839b6a1c18', '{"type":"answered","method":"hint","subtask":"work","round":1,"reply":null,"at":1798601830581}');
INSERT INTO formicary.events VALUES (23, 'escalated', 8, 'host-26571-973e6e', '40ab2a0ee5167eada37b4bf3997ac9dacdd5924238d98ea890526ad25d2d3299', '{"type":"asked","subtask":"work","round":1,"method":"execute","agents":["coder"],"at":1798601830581}');
INSERT INTO formicary.events VALUES (24, 'escalated', 9, 'host-26571-973e6e', '2919d68278c39750dca53fa7dc8271ff791c89353cb6d2d0c4dd9c60bc1a1130', '{"type":"answered","method":"execute","agent":"coder","subtask":"work","round":1,"reply":{"output":"done"},"at":1798601830835}');
INSERT INTO formicary.events VALUES (25, 'escalated', 10, 'host-26571-973e6e', 'ce0c80bda312643c23a545c0e09ab8746d37d0f426e5a46df65ec244f04f0d3b', '{"type":"judged","subtask":"work","attempt":1,"verdict":{"kind":"unjudged","reason":"requires_human_approval","detail":"A person must approve it."},"at":1798601830835}');
INSERT INTO formicary.events VALUES (26, 'escalated', 11, 'host-26571-973e6e', '2efcae9c800c0db540bc9b62a028e660ec4ece29f6927bbb653350c95b2ed3a2', '{"type":"escalated","subtask":"work","reason":"requires_human_approval","detail":"A person must approve it.","onApproval":{"kind":"commit"},"at":1798601830835}');
INSERT INTO formicary.events VALUES (27, 'escalated', 12, 'host-26571-973e6e', 'c2d88a9a7abaea4c283117dde9d2ba231e1bd285fd4d4ff56d59557777244cdd', '{"type":"concluded","status":"escalated","at":1798601830835}');
INSERT INTO formicary.events VALUES (28, 'escalated', 13, 'host-26571-973e6e', '4b2b738c3c329b16c394774692a96110c614a00dee7de2d2a09b4bb98b3e5ec6', '{"type":"asked","method":"announce","round":1,"at":1798601830835}');
INSERT INTO formicary.events VALUES (29, 'escalated', 14, 'host-26571-973e6e', '6d66165378c0806c656a8f53db95519ccd53cb094ae2aa3547b3d63fdb0ecb41', '{"type":"answered","method":"announce","round":1,"reply":null,"at":1798601830885}');
INSERT INTO formicary.events VALUES (30, 'escalated', 15, 'host-26571-973e6e', '8e89e13f32b39473c4b93bc081fafb2c6f334391f92ab1f6816db2ed9011b74d', '{"type":"learned","entries":[],"at":1798601830885}');
INSERT INTO formicary.events VALUES (31, 'running', 1, 'host-27312-336942', '7164bbc96f747347aad0eb68bc5d4f9bca73166a89c5cbd950ae4c31c4ab01ed', '{"type":"opened","task":{"id":"running","kind":"task","description":"running","subtasks":[],"budget":{}},"members":[{"id":"coder","skills":["general","trade"],"methods":["execute"]}],"policy":{"quorum":{"default":"none","overrides":{"trade":"human_in_the_loop"}},"maxRounds":2,"minConfidence":0,"voteOnFastPath":true,"onDeadlock":"strength","escalationTarget":"operator","timeoutsMs":{"bid":2000,"negotiate":5000,"execute":30000,"review":30000,"check":600000}},"seed":1,"nonce":"ca8096b2-81f7-4ec3-8226-b993aa01765a","services":["hint","announce"],"at":1798601847604}');
INSERT INTO formicary.events VALUES (32, 'running', 2, 'host-27312-336942', '7dc992a49828aac8192d17235aa32f286d0f026d6ca5675b18cfb7ca0be19c2a', '{"type":"asked","method":"assess","at":1798601847604}');
INSERT INTO formicary.events VALUES (33, 'running', 3, 'host-27312-336942', 'fa6bd615d435ae443c55e5bf5e32e7b4a24b1195836799b15362752d60f0aada', '{"type":"answered","method":"assess","reply":[{"subtask":"work","records":[{"agent":"coder","bias":0.10493827160493827,"retry":{"base":0,"share":0.6},"trust":1,"bonus":0.1414213562373095,"score":0.575,"tieBreak":0.6375,"overrunUsd":0}]}],"at":1798601847953}');
INSERT INTO formicary.events VALUES (34, 'running', 4, 'host-27312-336942', '34f174a1325440181d40f6931e8d99af31d7b9be46726b6686e171cb1788613d', '{"type":"elected","subtask":"work","leader":"coder","method":"sole_bid","path":"uncontested","ranking":[{"agent":"coder","chance":0.6608084370320235,"standing":0.6608084370320235,"strength":0.6608084370320235,"tieBreak":0.6375}],"dissent":[],"at":1798601847953}');
INSERT INTO formicary.events VALUES (35, 'running', 5, 'host-27312-336942', '6fa2603372cf8f296e15d761034cc1dff2b218253c0cbc44cbef51be72d9013f', '{"type":"started","subtask":"work","attempt":1,"agent":"coder","estimate":{},"at":1798601847953}');
INSERT INTO formicary.events VALUES (36, 'running', 6, 'host-27312-336942', '60434ecd32f106b68e9bccc51ac2554eb5b7dd8674f6b3c2961b2cd1b63afead', '{"type":"asked","subtask":"work","round":1,"method":"hint","at":1798601847953}');
INSERT INTO formicary.events VALUES (37, 'running', 7, 'host-27312-336942', '9a1708ab4770f07ec7dbdcb7e34b2ff2e1780c850207025d378a7ae796681f6b', '{"type":"answered","method":"hint","subtask":"work","round":1,"reply":null,"at":1798601848079}');
INSERT INTO formicary.events VALUES (38, 'running', 8, 'host-27312-336942', 'ca180cc924fdee18d5187c0f13a028593b168d99da16cd07f4a793daaaf5d8b5', '{"type":"asked","subtask":"work","round":1,"method":"execute","agents":["coder"],"at":1798601848079}');
INSERT INTO formicary.events VALUES (39, 'uncopied', 1, 'host-27656-87617c', '2ec68b58a52296b621dead7da1c6c938ffa10cb8cda9b4da08c719412c765c12', '{"type":"opened","task":{"id":"uncopied","kind":"task","description":"uncopied","subtasks":[],"budget":{}},"members":[{"id":"coder","skills":["general","trade"],"methods":["execute"]}],"policy":{"quorum":{"default":"none","overrides":{"trade":"human_in_the_loop"}},"maxRounds":2,"minConfidence":0,"voteOnFastPath":true,"onDeadlock":"strength","escalationTarget":"operator","timeoutsMs":{"bid":2000,"negotiate":5000,"execute":30000,"review":30000,"check":600000}},"seed":1,"nonce":"17788a25-e918-42c3-af7c-4c7b6cd48cd6","services":["hint","announce"],"at":1798601854683}');
INSERT INTO formicary.events VALUES (40, 'uncopied', 2, 'host-27656-87617c', 'a114945d6cf1ee246943c96596552725ee7906bffa2b83fba8fc9032f638e3ef', '{"type":"asked","method":"assess","at":1798601854683}');
INSERT INTO formicary.events VALUES (41, 'uncopied', 3, 'host-27656-87617c', 'fcc048b623cbe8941dd49ef0ca9eddd673ae98b8ddcbab468f93514bf36ba9da', '{"type":"answered","method":"assess","reply":[{"subtask":"work","records":[{"agent":"coder","bias":0.10493827160493827,"retry":{"base":0,"share":0.6},"trust":1,"bonus":0.1414213562373095,"score":0.575,"tieBreak":0.6375,"overrunUsd":0}]}],"at":1798601854929}');
INSERT INTO formicary.events VALUES (42, 'uncopied', 4, 'host-27656-87617c', '38d6208143eda93a79a8ea86d2c494c30157d419c3eb55b74b2450da22052cae', '{"type":"elected","subtask":"work","leader":"coder","method":"sole_bid","path":"uncontested","ranking":[{"agent":"coder","chance":0.6608084370320235,"standing":0.6608084370320235,"strength":0.6608084370320235,"tieBreak":0.6375}],"dissent":[],"at":1798601854929}');
INSERT INTO formicary.events VALUES (43, 'uncopied', 5, 'host-27656-87617c', '89e66bd96c547a27619040fc82a39226033b75a0e8f2f06a7a7b390341464259', '{"type":"started","subtask":"work","attempt":1,"agent":"coder","estimate":{},"at":1798601854929}');
INSERT INTO formicary.events VALUES (44, 'uncopied', 6, 'host-27656-87617c', 'c1c386c5339aebb0550825a7eb59d1941524bd23b3d8e583735ecafc6dbe0dcd', '{"type":"asked","subtask":"work","round":1,"method":"hint","at":1798601854929}');
INSERT INTO formicary.events VALUES (45, 'uncopied', 7, 'host-27656-87617c', '0df1aae96e09b11540fb272354f948d396375d0b0a6bdf7ca256ba8a10e219d7', '{"type":"answered","method":"hint","subtask":"work","round":1,"reply":null,"at":1798601855019}');
INSERT INTO formicary.events VALUES (46, 'uncopied', 8, 'host-27656-87617c', '3daf3fec6d8703d9b8482b8443b4e3adfc3e287859a0f7d7023768b65bdc12f6', '{"type":"asked","subtask":"work","round":1,"method":"execute","agents":["coder"],"at":1798601855019}');
INSERT INTO formicary.formats VALUES ('council', 1);
INSERT INTO formicary.formats VALUES ('tokens', 1);
INSERT INTO formicary.formats VALUES ('trails', 1);
INSERT INTO formicary.ledger VALUES (1, '{"kind":"outcome","at":1798601824243,"capability":"general","taskId":"committed","subtaskId":"work","attempt":1,"agent":"coder","quality":1,"source":"verdict","endorsed":false}');
INSERT INTO formicary.seals VALUES (1, 'committed', '{"index":1,"previous":null,"taskId":"committed","root":"11a4f274c00fe0464b0797fa757c1be37535f3e62e28918cbea94aec418f1a95","key":"fd110d301d2f077de1414b8f99f441b1","signature":"bf7a05dc3363f28de713c3ae0fe762bf0f570070d47f63e5564c8f05b98be1aa1c4a850cab1997f9c6591edd87a3df880a4f58c882783648ab52a2196971ad0a","leaves":["bab7b98062c518f2ccc3ebd1876112a3d55a13f157a6103dd6e484b18ec1fb93","deab679e15ab98ba0eb7ee96d43245a0e3127989e2d749483bb308075a34eac5","ea382cff6d61e6f1aac8448dc49d580d892dec375bc90a90b4cc06539c228967","6c8fc59043069901d00c2886f0bb3c0d6e5754608d48b7caf7b6abf9e7ef7478","ee6a2963b92aa2851d551451c8e03b5ac7f200401c690c07319e19dac4907d4e","97f28744069ce617ece5418f16cb7ac06a727d60d7d6741c472e8815b490849e","24295cbb88485aa09837a1e25805a5c1278bf3c26973e26478534ce39f79d6ed","e659ed2b03fc8ca398e9853b5e5f330a6a44d6fd067d6c201bdc7ddc678860e1","5595f533a2ee1559b054193a22df63bd5aec343d99e8d7bf91ecdb2ba7a85865","e5c05496aa2f551b726963f9789c904035086411c741fb43d5c25ba950500f88","8329e2de1690e891e38cbade7622366c2abbfdfa35d06c122fec7196f06502b8","c160fa0caacb6d2da33a075a928d1e4e131f25ca5792ecd2fcb070eeb8f72790","95d33f6a4cff370d59fae84a2d8bd336c658f5b6f23773a01780ebc9922c0d99","e96b809bcb2e755c610eae816d901d6be7f3b400968141829aee2c57bb70b7a5","b6a7a66da78c1e4cdc1ce4ee40bce19a82935967c1a61ca9057b47e97d73397a"]}');
INSERT INTO formicary.seals VALUES (2, 'escalated', '{"index":2,"previous":"087fc0e7e06b5fbafb31bed65102663c4f86a41077d2af99d05f1976797bb67d","taskId":"escalated","root":"11cc49d0f3f0c50d92ff197d056dbe03c6d60e784c3d734a9bb807dfe69d6b80","key":"fd110d301d2f077de1414b8f99f441b1","signature":"53302caa572c98f098b4f21b488f7dc20f67ad50179bddfde215a0502167ef7c36378b26c22181948af8805d2172df2533e4ad36104a7db4d672ec14eea98d01","leaves":["1dc5b52455a4a13414dd15eec3de17dfb52f3f4116493a7365d2cbc6d2aa12f6","ce67a5544912d42123de7a20468662948e5593bdf4d93e13a44a7967ccec41dc","6ae568389b2baa841cda667fc2866f42b6f3af2f2f46bb734b8c32e5326b0799","3bd16a891d1ac44acd08d348c22fa871a1ca09d198ca1d6859843860bc6a7ff9","ad96b8ad95de9f4fd5e27aaaf7a035ed72d689fd4af1373dfb978222333f046b","5ecc66a9b4723f11e1dd51261ba790dcfc0a5e4aa7a8fff7635cafdabfb9feed","23fe9a8f513d26428d3bfc78f7589cfcda0f270dd5a53dbdafc5c8839b6a1c18","40ab2a0ee5167eada37b4bf3997ac9dacdd5924238d98ea890526ad25d2d3299","2919d68278c39750dca53fa7dc8271ff791c89353cb6d2d0c4dd9c60bc1a1130","ce0c80bda312643c23a545c0e09ab8746d37d0f426e5a46df65ec244f04f0d3b","2efcae9c800c0db540bc9b62a028e660ec4ece29f6927bbb653350c95b2ed3a2","c2d88a9a7abaea4c283117dde9d2ba231e1bd285fd4d4ff56d59557777244cdd","4b2b738c3c329b16c394774692a96110c614a00dee7de2d2a09b4bb98b3e5ec6","6d66165378c0806c656a8f53db95519ccd53cb094ae2aa3547b3d63fdb0ecb41","8e89e13f32b39473c4b93bc081fafb2c6f334391f92ab1f6816db2ed9011b74d"]}');
INSERT INTO formicary.tasks OVERRIDING SYSTEM VALUE VALUES ('committed', 1, 'committed', 15, '{"id":"committed","kind":"task","title":"committed","status":"committed","openedAt":1798601824047,"updatedAt":1798601824243}');
INSERT INTO formicary.tasks OVERRIDING SYSTEM VALUE VALUES ('escalated', 5, 'escalated', 15, '{"id":"escalated","kind":"task","title":"escalated","status":"escalated","openedAt":1798601830153,"updatedAt":1798601830885}');
INSERT INTO formicary.tasks OVERRIDING SYSTEM VALUE VALUES ('running', 8, 'running', 8, '{"id":"running","kind":"task","title":"running","status":"running","openedAt":1798601847604,"updatedAt":1798601848079}');
INSERT INTO formicary.tasks OVERRIDING SYSTEM VALUE VALUES ('uncopied', 11, 'running', 8, '{"id":"uncopied","kind":"task","title":"uncopied","status":"running","openedAt":1798601854683,"updatedAt":1798601855019}');
INSERT INTO formicary.tokens VALUES ('ci', 'agent', 1798601833169, 'b6ed3ef38ce35bb399e4e63c4cfcd312fc2a85525063ce6d1145f5dac90a1200');
INSERT INTO formicary.trail_entries OVERRIDING SYSTEM VALUE VALUES ('catalogue/', 1, NULL, NULL, NULL, 1798601834669, '{"type":"registered","capability":{"id":"edit","kind":"tool","description":""}}');
INSERT INTO formicary.trail_entries OVERRIDING SYSTEM VALUE VALUES ('runs/', 2, 'run', 'run', NULL, 1798601834705, '{"type":"run","run":{"id":"run","at":1798601834705,"terms":[582562148,582562149,298721543,621128158],"calls":[{"capability":"edit","ok":true}],"outcome":"accepted","basis":"verdict"}}');
INSERT INTO formicary.trail_entries OVERRIDING SYSTEM VALUE VALUES ('texts/', 3, 'run', 'run', NULL, 1798601834705, '{"type":"text","text":"Mend it"}');
INSERT INTO formicary.trail_entries OVERRIDING SYSTEM VALUE VALUES ('pins/', 4, 'typos', 'typos', NULL, 1798601834748, '{"type":"pinned","pin":{"name":"typos","mode":"preferred","capabilities":["edit"],"whenToUse":"correct a typo"}}');
SELECT pg_catalog.setval('formicary.tasks_number_seq', 12, true);
SELECT pg_catalog.setval('formicary.trail_entries_seq_seq', 4, true);
ALTER TABLE ONLY formicary.cluster
    ADD CONSTRAINT cluster_pkey PRIMARY KEY (is_the_one);
ALTER TABLE ONLY formicary.events
    ADD CONSTRAINT events_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY formicary.events
    ADD CONSTRAINT events_task_id_seq_key UNIQUE (task_id, seq);
ALTER TABLE ONLY formicary.formats
    ADD CONSTRAINT formats_pkey PRIMARY KEY (name);
ALTER TABLE ONLY formicary.ledger
    ADD CONSTRAINT ledger_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY formicary.parcels
    ADD CONSTRAINT parcels_pkey PRIMARY KEY (id);
ALTER TABLE ONLY formicary.seals
    ADD CONSTRAINT seals_pkey PRIMARY KEY (place);
ALTER TABLE ONLY formicary.tasks
    ADD CONSTRAINT tasks_number_key UNIQUE (number);
ALTER TABLE ONLY formicary.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY formicary.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);
ALTER TABLE ONLY formicary.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (name);
ALTER TABLE ONLY formicary.trail_entries
    ADD CONSTRAINT trail_entries_pkey PRIMARY KEY (stream, seq);
ALTER TABLE ONLY formicary.trail_snapshots
    ADD CONSTRAINT trail_snapshots_pkey PRIMARY KEY (stream);
CREATE INDEX seals_task_id_place_idx ON formicary.seals USING btree (task_id, place);
CREATE INDEX tasks_status_number_idx ON formicary.tasks USING btree (status, number);
CREATE UNIQUE INDEX trail_entries_stream_key_idx ON formicary.trail_entries USING btree (stream, key) WHERE (key IS NOT NULL);
CREATE INDEX trail_entries_stream_task_idx ON formicary.trail_entries USING btree (stream, task) WHERE (task IS NOT NULL);
